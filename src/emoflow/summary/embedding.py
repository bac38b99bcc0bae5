"""Phrases as vectors, from the MiniLM sentence encoder on ONNX Runtime."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer
from tqdm import tqdm

from emoflow.chat.pool import map_in_order
from emoflow.encoder.network import Floats
from emoflow.models import downloads, sessions

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

# The ONNX export of sentence-transformers/all-MiniLM-L6-v2, under Apache-2.0.
MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
WIDTH = 384
_MAX_TOKENS = 64
_BATCH = 32


def embed(phrases: Sequence[str]) -> Floats:
    """One row for each phrase: a vector of length 1."""
    vectors = np.empty((len(phrases), WIDTH), np.float32)
    if not phrases:
        return vectors
    tokenizer, session = load_encoder()

    def embed_batch(batch: list[int]) -> int:
        encoded = tokenizer.encode_batch([phrases[position] for position in batch])
        ids = np.array([each.ids for each in encoded], np.int64)
        mask = np.array([each.attention_mask for each in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        summed = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        vectors[batch] = summed / np.linalg.norm(summed, axis=1, keepdims=True)
        return len(batch)

    # Sorted by length, so that a batch needs little padding.
    lengths = [len(tokenizer.encode(phrase)) for phrase in phrases]
    order = sorted(range(len(phrases)), key=lengths.__getitem__)
    batches = (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))
    with tqdm(total=len(phrases), unit=" phrases", delay=2, leave=False, disable=None) as bar:
        for done in map_in_order(embed_batch, batches, sessions.core_count()):
            bar.update(done)
    return vectors


@cache
def load_encoder() -> tuple[Tokenizer, "InferenceSession"]:
    """Several threads may use them at once. They keep no text."""
    tokenizer = Tokenizer.from_file(str(_file("tokenizer.json")))
    tokenizer.enable_truncation(_MAX_TOKENS)
    tokenizer.enable_padding()
    return tokenizer, sessions.session(_file("onnx/model.onnx"))


def _file(name: str) -> Path:
    return downloads.download(MODEL, _REVISION, name, _SHA256[name])
