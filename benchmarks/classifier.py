"""The rival in speed.py: a RoBERTa-base classifier that labels each message separately.

Usage: classifier.py RECORDS.jsonl [GRAPH.onnx]

It runs in PyTorch or, given a graph from `export_int8`, in ONNX Runtime. It prints the seconds of
its inference alone. Its output layer is untrained, which does not affect the timing.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

# `emoflow.models` does this too, but importing emoflow would add to the rival's time and memory.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

BASE = "FacebookAI/roberta-base"
REVISION = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
BATCH_TOKENS = 1024
MAX_TOKENS = 512
PADDING_ID = 1

Classify = Callable[[np.ndarray], np.ndarray]


def batches(records: Path) -> Iterator[np.ndarray]:
    """The messages sorted by length, so that a batch needs little padding."""
    lines = records.read_text(encoding="utf-8").splitlines()
    texts = [u["text"] for line in lines for u in json.loads(line)["utterances"]]
    tokenizer = Tokenizer.from_file(hf_hub_download(BASE, "tokenizer.json", revision=REVISION))
    tokenizer.enable_truncation(MAX_TOKENS)
    rows = sorted((each.ids for each in tokenizer.encode_batch(texts)), key=len, reverse=True)
    while rows:
        length = len(rows[0])
        batch, rows = rows[: BATCH_TOKENS // length], rows[BATCH_TOKENS // length :]
        yield np.array([row + [PADDING_ID] * (length - len(row)) for row in batch])


def torch_model(**settings):
    from transformers import AutoModelForSequenceClassification

    return AutoModelForSequenceClassification.from_pretrained(
        BASE, revision=REVISION, num_labels=7, **settings
    ).eval()


def in_pytorch() -> Classify:
    import torch

    model = torch_model()

    @torch.inference_mode()
    def classify(ids: np.ndarray) -> np.ndarray:
        tokens = torch.from_numpy(ids)
        return model(tokens, attention_mask=(tokens != PADDING_ID).long()).logits.numpy()

    return classify


def in_onnx_runtime(graph: Path) -> Classify:
    import onnxruntime

    session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
    return lambda ids: session.run(
        None, {"input_ids": ids, "attention_mask": (ids != PADDING_ID).astype(np.int64)}
    )[0]


def export_int8(graph: Path) -> None:
    """Export the classifier, and quantise it dynamically, as ONNX Runtime's guide advises."""
    import torch
    from onnxruntime.quantization import quantize_dynamic

    unquantised, names = graph.with_name("unquantised.onnx"), ["input_ids", "attention_mask"]
    ids = torch.tensor([[0, 9, 9, 2], [0, 9, 2, PADDING_ID]])
    torch.onnx.export(
        torch_model(attn_implementation="eager"),
        (ids, (ids != PADDING_ID).long()),
        unquantised,
        input_names=names,
        dynamic_axes={name: {0: "messages", 1: "tokens"} for name in names},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(unquantised, graph, per_channel=True, reduce_range=True)


def main(records: Path, graph: Path | None = None) -> None:
    classify = in_onnx_runtime(graph) if graph else in_pytorch()
    prepared = list(batches(records))
    start = time.perf_counter()
    for ids in prepared:
        classify(ids).argmax(-1)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
