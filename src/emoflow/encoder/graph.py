"""The network as two ONNX graphs, built from the base model, the adapter and the heads.

`emoflow.training.encoder.network` is the same network in PyTorch, and a test holds them equal.
`cache` runs this module as a process of its own, so that its memory goes back to the system.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from safetensors import safe_open
from safetensors.numpy import load_file

from emoflow.encoder import base
from emoflow.encoder.cache import LINK_GRAPH, READ_GRAPH
from emoflow.encoder.manifest import WEIGHTS_FILE, ModelFolder
from emoflow.encoder.network import Floats, Links, Reading
from emoflow.encoder.onnx_builder import Graph


class _Weights:
    """Tensors by name, in float32, with the adapter merged into the layers that it adapts."""

    def __init__(self, model: ModelFolder, base_folder: Path) -> None:
        self._trained = load_file(model.path / WEIGHTS_FILE)
        self._base = safe_open(base_folder / base.WEIGHTS_FILE, "np")
        self._names = {name.removeprefix("roberta."): name for name in list(self._base.keys())}
        self._scale = model.manifest.adapter_scale

    def __getitem__(self, name: str) -> Floats:
        if name in self._trained:
            return self._trained[name].astype(np.float32)
        return np.asarray(self._base.get_tensor(self._names[name]), dtype=np.float32)

    def layer(self, name: str) -> tuple[Floats, Floats]:
        weight = self[f"{name}.weight"]
        if f"{name}.lora_A.weight" in self._trained:
            update = self[f"{name}.lora_B.weight"] @ self[f"{name}.lora_A.weight"]
            weight = weight + np.float32(self._scale) * update
        return weight, self[f"{name}.bias"]


def build(model: ModelFolder, base_folder: Path, out: Path, *, quantised: bool) -> None:
    """Write all that the runtime needs into the folder `out`."""
    weights = _Weights(model, base_folder)
    config = json.loads((base_folder / base.CONFIG_FILE).read_bytes())
    _write_read_graph(weights, config, out / READ_GRAPH, quantised)
    _write_link_graph(weights, out / LINK_GRAPH)
    shutil.copyfile(base_folder / base.TOKENIZER_FILE, out / base.TOKENIZER_FILE)


def _write_read_graph(w: _Weights, config: dict[str, Any], path: Path, quantised: bool) -> None:
    g = Graph()
    ids = g.input("ids", TensorProto.INT64, ["tokens"])
    pooling = g.input("pooling", TensorProto.FLOAT, ["pieces", "tokens"])
    linear = g.linear_int8 if quantised else g.linear

    def add_and_norm(x: str, other: str, name: str) -> str:
        epsilon = config["layer_norm_eps"]
        return g.op("LayerNormalization", g.op("Add", x, other), *w.layer(name), epsilon=epsilon)

    zero = np.array([0], dtype=np.int64)
    # RoBERTa counts positions from just past its padding id, and has one token type.
    positions = w["embeddings.position_embeddings.weight"][config["pad_token_id"] + 1 :]
    positions = positions + w["embeddings.token_type_embeddings.weight"][0]
    words = g.op("Gather", w["embeddings.word_embeddings.weight"], ids)
    places = g.op("Slice", positions, zero, g.op("Shape", ids))
    x = add_and_norm(
        g.op("Unsqueeze", words, zero), g.op("Unsqueeze", places, zero), "embeddings.LayerNorm"
    )
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        projections = (
            linear(x, *w.layer(f"{layer}.attention.self.{part}"))
            for part in ("query", "key", "value")
        )
        mixed = g.fused("MultiHeadAttention", *projections, num_heads=config["num_attention_heads"])
        mixed = linear(mixed, *w.layer(f"{layer}.attention.output.dense"))
        x = add_and_norm(mixed, x, f"{layer}.attention.output.LayerNorm")
        inner = g.fused("Gelu", linear(x, *w.layer(f"{layer}.intermediate.dense")))
        inner = linear(inner, *w.layer(f"{layer}.output.dense"))
        x = add_and_norm(inner, x, f"{layer}.output.LayerNorm")

    tokens = g.op("Squeeze", x, zero)
    pieces = g.op("MatMul", pooling, tokens)
    outputs = (
        g.op("Softmax", g.linear(pieces, *w.layer("heads.emotion"))),
        g.linear(pieces, *w.layer("heads.as_emotion")),
        g.linear(pieces, *w.layer("heads.as_cause")),
        g.linear(tokens, *w.layer("heads.span_key")),
    )
    g.save(path, dict(zip(Reading._fields, outputs, strict=True)))


def _write_link_graph(w: _Weights, path: Path) -> None:
    g = Graph()
    table = w["heads.relation.weight"]
    felt = g.input("as_emotion", TensorProto.FLOAT, [1, table.shape[1]])
    cause = g.input("as_cause", TensorProto.FLOAT, ["pairs", table.shape[1]])
    relation = g.op("Gather", table, g.input("relations", TensorProto.INT64, ["pairs"]))
    product = g.linear(g.op("Mul", felt, cause), *w.layer("heads.product"))
    pair = g.fused("Gelu", g.op("Sum", felt, cause, product, relation))
    logits = g.op("Squeeze", g.linear(pair, *w.layer("heads.cause")), np.array([1], dtype=np.int64))
    weight, bias = w.layer("heads.span_query")
    queries = g.op("Div", g.linear(pair, weight, bias), np.array(len(bias) ** 0.5, np.float32))
    g.save(path, dict(zip(Links._fields, (g.op("Sigmoid", logits), queries), strict=True)))


if __name__ == "__main__":
    model_path, base_path, out_path = map(Path, sys.argv[1:4])
    build(ModelFolder.open(model_path), base_path, out_path, quantised=sys.argv[4] == "int8")
