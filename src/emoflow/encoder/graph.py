"""The network as two ONNX graphs, built from the base model, the adapter and the heads.

`emoflow.training.encoder.network` is the same network in PyTorch, and a test holds them equal.
`cache` runs this module as a process of its own, so that its memory goes back to the system.
"""

import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from onnx import TensorProto
from safetensors import safe_open
from safetensors.numpy import load_file

from emoflow.core.conversation import Utterance
from emoflow.encoder import base, quantisation
from emoflow.encoder.backbones.backbone import Backbone, Config, LayerNames
from emoflow.encoder.cache import ENCODER_GRAPH, PAIR_GRAPH
from emoflow.encoder.manifest import DIVISORS_FILE, WEIGHTS_FILE, ModelFolder
from emoflow.encoder.network import EncoderOutput, Floats, PairScores
from emoflow.encoder.onnx_builder import Graph
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import windows
from emoflow.models.sessions import session

_FIRST_AXIS = np.array([0], dtype=np.int64)
_SAMPLE = (
    "Good morning. Did the order for 12 chairs go out?",
    "No, it didn't! The van broke down, and nobody told me.",
    "Oh no... I'm sorry. Can we send them on Friday?",
    "Yes, that would be great, thanks.",
)


class BaseWeights:
    """A pretrained model's tensors by name, in float32."""

    def __init__(self, backbone: Backbone, config: Config, file: Path) -> None:
        self.backbone, self.config = backbone, config
        self._tensors = safe_open(file, "np")
        self._names = {backbone.weight_name(name): name for name in list(self._tensors.keys())}

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._tensors.get_tensor(self._names[name]), dtype=np.float32)

    def layer(self, name: str) -> tuple[Floats, Floats]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


class _Weights(BaseWeights):
    """With the trained heads, and with the adapter merged into the layers that it adapts."""

    def __init__(self, model: ModelFolder, base_folder: Path) -> None:
        config = base.read_config(base_folder)
        super().__init__(model.backbone, config, base_folder / base.WEIGHTS_FILE)
        self._trained = load_file(model.path / WEIGHTS_FILE)
        self._scale = model.manifest.adapter_scale

    def __getitem__(self, name: str) -> Floats:
        if name in self._trained:
            return self._trained[name].astype(np.float32)
        return super().__getitem__(name)

    def layer(self, name: str) -> tuple[Floats, Floats]:
        weight, bias = super().layer(name)
        if f"{name}.lora_A.weight" in self._trained:
            update = _product(self[f"{name}.lora_B.weight"], self[f"{name}.lora_A.weight"])
            weight = weight + np.float32(self._scale) * update
        return weight, bias


def _product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, the same on every CPU, although each may add the terms in another order.

    An adapter's weights are small float16 numbers, so their sums of products are exact in float64.
    """
    return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.float32)


class EncoderLayers:
    """The base model's layers as a graph, in float32 or, given `divisors`, in int8."""

    def __init__(self, w: BaseWeights, divisors: Mapping[str, Floats] | None) -> None:
        self.graph = Graph()
        self.projection_inputs: dict[str, str] = {}
        """The values that `divisors` divide, by the same keys."""
        self._w, self._divisors = w, divisors
        self.output = self._embed()
        for number in range(w.config["num_hidden_layers"]):
            self.output = self._layer(self.output, w.backbone.layer.of_layer(number))

    def _embed(self) -> str:
        g, w, names = self.graph, self._w, self._w.backbone.embeddings
        ids = g.input("ids", TensorProto.INT64, ["tokens"])
        table = w[f"{names.positions}.weight"][w.backbone.first_position(w.config) :]
        # Every token has the first token type, so that can be added here, once.
        table = table + w[f"{names.token_types}.weight"][0]
        # RoBERTa's embeddings were trained in float16, so for it this loses nothing.
        stored = np.float32 if self._divisors is None else np.float16
        words = g.op("Gather", w[f"{names.words}.weight"].astype(stored), ids)
        words = g.op("Cast", words, to=TensorProto.FLOAT)
        positions = g.op("Slice", table, _FIRST_AXIS, g.op("Shape", ids))
        return g.op("Unsqueeze", self._add_and_norm(words, positions, names.norm), _FIRST_AXIS)

    def _layer(self, x: str, names: LayerNames) -> str:
        g, w, is_float = self.graph, self._w, self._divisors is None
        projected = g.split(self._project(x, [names.query, names.key, names.value]), 3)
        mixed = g.fused("MultiHeadAttention", *projected, num_heads=w.config["num_attention_heads"])
        linear = Graph.linear if is_float else quantisation.linear
        mixed = linear(g, mixed, *w.layer(names.attention_output))
        x = self._add_and_norm(mixed, x, names.attention_norm)
        inner = g.fused("Gelu", self._project(x, [names.intermediate]))
        linear = Graph.linear if is_float else quantisation.linear_by_token
        inner = linear(g, inner, *w.layer(names.output))
        return self._add_and_norm(inner, x, names.output_norm)

    def _project(self, x: str, names: Sequence[str]) -> str:
        """The named linear layers as one, so that the normalised `x` is quantised only once."""
        g = self.graph
        weight, bias = map(np.concatenate, zip(*map(self._w.layer, names), strict=True))
        self.projection_inputs[names[0]] = x
        if self._divisors is None:
            return g.linear(x, weight, bias)
        divisors = self._divisors.get(names[0], np.ones(1, dtype=np.float32))
        divided = g.op("Mul", x, np.reciprocal(divisors))
        return quantisation.linear(g, divided, weight * divisors, bias)

    def _add_and_norm(self, x: str, other: str, name: str) -> str:
        g, epsilon = self.graph, self._w.config["layer_norm_eps"]
        added = g.op("Add", x, other)
        return g.op("LayerNormalization", added, *self._w.layer(name), epsilon=epsilon)


def build(model: ModelFolder, base_folder: Path, out: Path, *, quantised: bool) -> None:
    """Write all that the runtime needs into the folder `out`."""
    divisors = None
    if quantised and model.manifest.divisors_sha256:
        divisors = load_file(model.path / DIVISORS_FILE)
    elif quantised:
        divisors = measure_divisors(model, base_folder, out)
    weights = _Weights(model, base_folder)
    shutil.copyfile(base_folder / base.TOKENIZER_FILE, out / base.TOKENIZER_FILE)
    _write_encoder_graph(EncoderLayers(weights, divisors), weights, out / ENCODER_GRAPH)
    _write_pair_graph(weights, out / PAIR_GRAPH)


def measure_divisors(model: ModelFolder, base_folder: Path, scratch: Path) -> dict[str, Floats]:
    """The quantisation divisors, by layer. They differ a little from one kind of CPU to another.

    The same channels are large for any text, so one short conversation is enough to find them.
    """
    encoder = EncoderLayers(_Weights(model, base_folder), {})
    vocabulary = Vocabulary(base_folder / base.TOKENIZER_FILE, model.backbone)
    turns = [Utterance(id=id, speaker=str(id % 2), text=text) for id, text in enumerate(_SAMPLE, 1)]
    window = next(windows(turns, vocabulary, model.manifest.layout))
    with TemporaryDirectory(dir=scratch) as folder:
        path = Path(folder, ENCODER_GRAPH)
        encoder.graph.save(path, encoder.projection_inputs)
        activations = session(path).run(list(encoder.projection_inputs), {"ids": window.ids})
    divisors = map(quantisation.channel_divisors, activations)
    return dict(zip(encoder.projection_inputs, divisors, strict=True))


def _write_encoder_graph(encoder: EncoderLayers, w: _Weights, path: Path) -> None:
    g = encoder.graph
    tokens = g.op("Squeeze", encoder.output, _FIRST_AXIS)
    pieces = g.op("MatMul", g.input("pooling", TensorProto.FLOAT, ["pieces", "tokens"]), tokens)
    outputs = (
        g.op("Softmax", g.linear(pieces, *w.layer("heads.emotion"))),
        g.linear(pieces, *w.layer("heads.as_emotion")),
        g.linear(pieces, *w.layer("heads.as_cause")),
        g.linear(tokens, *w.layer("heads.span_key")),
    )
    g.save(path, dict(zip(EncoderOutput._fields, outputs, strict=True)))


def _write_pair_graph(w: _Weights, path: Path) -> None:
    g = Graph()
    table = w["heads.relation.weight"]
    emotional = g.input("as_emotion", TensorProto.FLOAT, [1, table.shape[1]])
    cause = g.input("as_cause", TensorProto.FLOAT, ["pairs", table.shape[1]])
    relation = g.op("Gather", table, g.input("relations", TensorProto.INT64, ["pairs"]))
    product = g.linear(g.op("Mul", emotional, cause), *w.layer("heads.product"))
    pair = g.fused("Gelu", g.op("Sum", emotional, cause, product, relation))
    logits = g.op("Squeeze", g.linear(pair, *w.layer("heads.cause")), np.array([1], dtype=np.int64))
    weight, bias = w.layer("heads.span_query")
    queries = g.op("Div", g.linear(pair, weight, bias), np.array(len(bias) ** 0.5, np.float32))
    g.save(path, dict(zip(PairScores._fields, (g.op("Sigmoid", logits), queries), strict=True)))


if __name__ == "__main__":
    model_path, base_path, out_path = map(Path, sys.argv[1:4])
    build(ModelFolder.open(model_path), base_path, out_path, quantised=sys.argv[4] == "int8")
