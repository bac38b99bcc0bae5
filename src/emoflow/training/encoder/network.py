"""The one-pass model in PyTorch. `emoflow.encoder.graph` builds the same network for ONNX."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn.functional import gelu

from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats, Links, Reading, relation_count
from emoflow.encoder.windows import Window
from emoflow.training.recipe import Architecture

# The CPU's bf16 kernels are compiled and kept for each shape, so lengths come from a small set.
_LENGTH_STEP = 8
_READING_TOKENS = {"cpu": 1024, "cuda": 16384}


class BatchReading(NamedTuple):
    """The fields of a Reading for each window, padded, with logits for probabilities."""

    logits: Tensor
    as_emotion: Tensor
    as_cause: Tensor
    span_keys: Tensor


class Heads(nn.Module):
    def __init__(self, hidden: int, shape: Architecture, layout: Layout) -> None:
        super().__init__()
        self.dropout = nn.Dropout(shape.dropout)
        self.emotion = nn.Linear(hidden, len(shape.labels.names))
        self.as_emotion = nn.Linear(hidden, shape.pair_width)
        self.as_cause = nn.Linear(hidden, shape.pair_width)
        self.relation = nn.Embedding(relation_count(layout), shape.pair_width)
        self.product = nn.Linear(shape.pair_width, shape.pair_width)
        self.cause = nn.Linear(shape.pair_width, 1)
        self.span_key = nn.Linear(hidden, 2 * shape.span_width)
        self.span_query = nn.Linear(shape.pair_width, 2 * shape.span_width)
        nn.init.normal_(self.relation.weight, std=0.5)

    def read(self, tokens: Tensor, pooling: Tensor) -> BatchReading:
        pieces = self.dropout(pooling @ tokens)
        return BatchReading(
            self.emotion(pieces),
            self.as_emotion(pieces),
            self.as_cause(pieces),
            self.span_key(tokens),
        )

    def link(self, felt: Tensor, cause: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """The fields of Links, with logits for probabilities."""
        pair = gelu(felt + cause + self.product(felt * cause) + self.relation(relations))
        pair = self.dropout(pair)
        queries = self.span_query(pair)
        return self.cause(pair).squeeze(-1), queries / queries.shape[-1] ** 0.5


class TorchNetwork(nn.Module):
    """A frozen encoder with a LoRA adapter on every linear layer, under the heads."""

    def __init__(self, base: Path, shape: Architecture, layout: Layout, dtype: torch.dtype) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        encoder = transformers.AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            use_safetensors=True,
            hidden_dropout_prob=shape.dropout,
            # On a CPU the fused kernel's backward pass is slower than plain attention, and
            # drawing a dropout mask for every attention weight is slower still.
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
        )
        self.config = encoder.config
        adapter = LoraConfig(
            r=shape.lora_rank,
            lora_alpha=shape.lora_alpha,
            target_modules=["query", "key", "value", "dense"],
        )
        self.base = inject_adapter_in_model(adapter, encoder)
        for name, module in self.base.named_modules():
            # Frozen weights are cast once here, not by autocast at every step.
            if name.endswith("base_layer"):
                module.to(dtype)
            if hasattr(module, "cast_input_dtype_enabled"):
                module.cast_input_dtype_enabled = False
        self.heads = Heads(self.config.hidden_size, shape, layout)
        self.dtype = dtype

    def place(self, device: torch.device) -> "TorchNetwork":
        if device.type == "cuda":
            self.base.set_attn_implementation("sdpa")
            # cuDNN's attention is compiled for each shape, and batches come in hundreds.
            torch.backends.cuda.enable_cudnn_sdp(False)
        return self.to(device)

    @property
    def device(self) -> torch.device:
        return self.heads.emotion.weight.device

    def encode(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            tokens: Tensor = self.base(input_ids=ids, attention_mask=mask).last_hidden_state
        return tokens.float()

    def trainable(self) -> dict[str, nn.Parameter]:
        """The adapter and the heads, under the names that a model folder gives them."""
        return {
            name.removeprefix("base.").replace(".default.", "."): parameter
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    @torch.no_grad()
    def assign(self, weights: dict[str, Tensor]) -> None:
        for name, parameter in self.trainable().items():
            parameter.copy_(weights[name])

    def read_batch(self, windows: Sequence[Window]) -> BatchReading:
        longest = max(len(window.ids) for window in windows)
        length = longest + -longest % _LENGTH_STEP
        padding = self.config.pad_token_id
        ids = np.full((len(windows), length), padding)
        most_pieces = max(len(window.pieces) for window in windows)
        pooling = np.zeros((len(windows), most_pieces, length), dtype=np.float32)
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            pooling[row, : len(window.pieces), : len(window.ids)] = window.pooling()
        tokens, weights = (torch.from_numpy(x).to(self.device) for x in (ids, pooling))
        return self.heads.read(self.encode(tokens, tokens != padding), weights)

    @torch.no_grad()
    def read_many(self, windows: Sequence[Window]) -> list[Reading]:
        """In batches of about one length, the longest first."""
        order = sorted(range(len(windows)), key=lambda number: -len(windows[number].ids))
        tokens = _READING_TOKENS.get(self.device.type, _READING_TOKENS["cpu"])
        readings = {}
        while order:
            size = max(tokens // len(windows[order[0]].ids), 1)
            batch, order = order[:size], order[size:]
            logits, *vectors = self.read_batch([windows[number] for number in batch])
            *of_pieces, keys = (x.cpu().numpy() for x in (logits.softmax(-1), *vectors))
            for row, number in enumerate(batch):
                window = windows[number]
                emotions, as_emotion, as_cause = (x[row, : len(window.pieces)] for x in of_pieces)
                own_keys = keys[row, : len(window.ids)]
                readings[number] = Reading(emotions, as_emotion, as_cause, own_keys)
        return [readings[number] for number in range(len(windows))]

    def read(self, window: Window) -> Reading:
        return self.read_many([window])[0]

    @torch.no_grad()
    def link(self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]) -> Links:
        inputs = (torch.from_numpy(x).to(self.device) for x in (as_emotion, as_cause, relations))
        logits, queries = self.heads.link(*inputs)
        return Links(logits.sigmoid().cpu().numpy(), queries.cpu().numpy())
