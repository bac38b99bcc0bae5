"""The one-pass model in PyTorch. `emoflow.encoder.graph` builds the same network for ONNX."""

from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from torch import Tensor, nn
from torch.nn.functional import gelu

from emoflow.core.emotions import LABELS
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats, Links, Reading, relation_count
from emoflow.encoder.windows import Window
from emoflow.training.recipe import Architecture


class Heads(nn.Module):
    def __init__(self, hidden: int, shape: Architecture, layout: Layout) -> None:
        super().__init__()
        self.dropout = nn.Dropout(shape.dropout)
        self.emotion = nn.Linear(hidden, len(LABELS))
        self.as_emotion = nn.Linear(hidden, shape.pair_width)
        self.as_cause = nn.Linear(hidden, shape.pair_width)
        self.relation = nn.Embedding(relation_count(layout), shape.pair_width)
        self.product = nn.Linear(shape.pair_width, shape.pair_width)
        self.cause = nn.Linear(shape.pair_width, 1)
        self.span_key = nn.Linear(hidden, 2 * shape.span_width)
        self.span_query = nn.Linear(shape.pair_width, 2 * shape.span_width)
        nn.init.normal_(self.relation.weight, std=0.5)

    def read(self, tokens: Tensor, pooling: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The fields of a Reading, with logits for probabilities."""
        pieces = self.dropout(pooling @ tokens)
        return (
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

    @torch.no_grad()
    def read(self, window: Window) -> Reading:
        ids, pooling = (torch.from_numpy(x).to(self.device) for x in (window.ids, window.pooling()))
        logits, *vectors = self.heads.read(self.encode(ids[None])[0], pooling)
        return Reading(*(x.cpu().numpy() for x in (logits.softmax(-1), *vectors)))

    @torch.no_grad()
    def link(self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]) -> Links:
        inputs = (torch.from_numpy(x).to(self.device) for x in (as_emotion, as_cause, relations))
        logits, queries = self.heads.link(*inputs)
        return Links(logits.sigmoid().cpu().numpy(), queries.cpu().numpy())
