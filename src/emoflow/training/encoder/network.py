"""The one-pass model in PyTorch. `emoflow.encoder.graph` builds the same network for ONNX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu

from emoflow.encoder.backbones.backbone import Backbone
from emoflow.encoder.manifest import WEIGHTS_FILE, Layout, ModelFolder
from emoflow.encoder.network import EncoderOutput, Floats, PairScores, relation_count
from emoflow.encoder.windows import Window
from emoflow.training.recipe import Architecture, load_recipe
from emoflow.training.recipe_file import RECIPE_FILE

# The CPU's bf16 kernels are compiled and kept for each shape, so lengths come from a small set.
_LENGTH_STEP = 8
_INFERENCE_BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}


class BatchOutput(NamedTuple):
    """The fields of an EncoderOutput for each window, padded, with logits for probabilities."""

    logits: Tensor
    as_emotion: Tensor
    as_cause: Tensor
    span_keys: Tensor


class Heads(nn.Module):
    def __init__(self, hidden: int, architecture: Architecture, layout: Layout) -> None:
        super().__init__()
        self.dropout = nn.Dropout(architecture.dropout)
        self.emotion = nn.Linear(hidden, len(architecture.labels.names))
        self.as_emotion = nn.Linear(hidden, architecture.pair_width)
        self.as_cause = nn.Linear(hidden, architecture.pair_width)
        self.relation = nn.Embedding(relation_count(layout), architecture.pair_width)
        self.product = nn.Linear(architecture.pair_width, architecture.pair_width)
        self.cause = nn.Linear(architecture.pair_width, 1)
        self.span_key = nn.Linear(hidden, 2 * architecture.span_width)
        self.span_query = nn.Linear(architecture.pair_width, 2 * architecture.span_width)
        nn.init.normal_(self.relation.weight, std=0.5)

    def project(self, tokens: Tensor, pooling: Tensor) -> BatchOutput:
        pieces = self.dropout(pooling @ tokens)
        return BatchOutput(
            self.emotion(pieces),
            self.as_emotion(pieces),
            self.as_cause(pieces),
            self.span_key(tokens),
        )

    def score_pairs(
        self, emotional: Tensor, cause: Tensor, relations: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The fields of PairScores, with logits for probabilities."""
        pair = gelu(emotional + cause + self.product(emotional * cause) + self.relation(relations))
        pair = self.dropout(pair)
        queries = self.span_query(pair)
        return self.cause(pair).squeeze(-1), queries / queries.shape[-1] ** 0.5


def _with_adapter(
    encoder: Any, backbone: Backbone, architecture: Architecture, dtype: torch.dtype
) -> Any:
    """The encoder, frozen, with a LoRA adapter on every linear layer."""
    adapter = LoraConfig(
        r=architecture.lora_rank,
        lora_alpha=architecture.lora_alpha,
        target_modules=list(backbone.lora_targets),
    )
    adapted = inject_adapter_in_model(adapter, encoder)
    for name, module in adapted.named_modules():
        # Frozen weights are cast once here, not by autocast at every step.
        if name.endswith("base_layer"):
            module.to(dtype)
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False
    return adapted


class TorchNetwork(nn.Module):
    """A pretrained encoder under the heads."""

    def __init__(
        self,
        base: Path,
        backbone: Backbone,
        architecture: Architecture,
        layout: Layout,
        dtype: torch.dtype,
    ) -> None:
        super().__init__()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        encoder = transformers.AutoModel.from_pretrained(
            base,
            add_pooling_layer=False,
            use_safetensors=True,
            hidden_dropout_prob=architecture.dropout,
            # On a CPU the fused kernel's backward pass is slower than plain attention, and
            # drawing a dropout mask for every attention weight is slower still.
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
        )
        self.config = encoder.config
        if architecture.all_layers:
            # They are half of a small encoder, so a model folder would be twice as large.
            encoder.get_submodule(backbone.embeddings.words).requires_grad_(False)
            self.base = encoder
        else:
            self.base = _with_adapter(encoder, backbone, architecture, dtype)
        self.heads = Heads(self.config.hidden_size, architecture, layout)
        self.dtype = dtype

    @classmethod
    def load(
        cls, folder: ModelFolder, base: Path, dtype: torch.dtype = torch.float32
    ) -> "TorchNetwork":
        """The trained network of a model folder, ready to predict."""
        architecture = load_recipe(folder.path / RECIPE_FILE).model
        network = cls(base, folder.backbone, architecture, folder.manifest.layout, dtype)
        network.load_weights(load_file(folder.path / WEIGHTS_FILE))
        return network.eval()

    def to_device(self, device: torch.device) -> "TorchNetwork":
        if device.type == "cuda":
            self.base.set_attn_implementation("sdpa")
            # cuDNN's attention is compiled for each shape, and batches come in hundreds.
            torch.backends.cuda.enable_cudnn_sdp(False)
        return self.to(device)

    @property
    def device(self) -> torch.device:
        return self.heads.emotion.weight.device

    def token_vectors(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        with torch.autocast(self.device.type, torch.bfloat16, self.dtype == torch.bfloat16):
            tokens: Tensor = self.base(input_ids=ids, attention_mask=mask).last_hidden_state
        return tokens.float()

    def trainable(self) -> dict[str, nn.Parameter]:
        """The weights that training changes, under the names that a model folder gives them."""
        return {
            name.removeprefix("base.").replace(".default.", "."): parameter
            for name, parameter in self.named_parameters()
            if parameter.requires_grad
        }

    @torch.no_grad()
    def load_weights(self, weights: dict[str, Tensor]) -> None:
        for name, parameter in self.trainable().items():
            parameter.copy_(weights[name])

    def encode_batch(self, windows: Sequence[Window]) -> BatchOutput:
        longest = max(len(window.ids) for window in windows)
        length = longest + -longest % _LENGTH_STEP
        ids = np.full((len(windows), length), self.config.pad_token_id)
        # Not derived from the ids: in multilingual MiniLM, the start token has the padding's id.
        is_token = np.zeros(ids.shape, dtype=np.bool_)
        most_pieces = max(len(window.pieces) for window in windows)
        pooling = np.zeros((len(windows), most_pieces, length), dtype=np.float32)
        for row, window in enumerate(windows):
            ids[row, : len(window.ids)] = window.ids
            is_token[row, : len(window.ids)] = True
            pooling[row, : len(window.pieces), : len(window.ids)] = window.pooling()
        tokens, mask, weights = (
            torch.from_numpy(x).to(self.device) for x in (ids, is_token, pooling)
        )
        return self.heads.project(self.token_vectors(tokens, mask), weights)

    @torch.no_grad()
    def encode_many(self, windows: Sequence[Window]) -> list[EncoderOutput]:
        """Encode in batches of windows of similar length, the longest first."""
        order = sorted(range(len(windows)), key=lambda number: -len(windows[number].ids))
        tokens = _INFERENCE_BATCH_TOKENS.get(self.device.type, _INFERENCE_BATCH_TOKENS["cpu"])
        outputs = {}
        while order:
            size = max(tokens // len(windows[order[0]].ids), 1)
            batch, order = order[:size], order[size:]
            logits, *vectors = self.encode_batch([windows[number] for number in batch])
            *of_pieces, keys = (x.cpu().numpy() for x in (logits.softmax(-1), *vectors))
            for row, number in enumerate(batch):
                window = windows[number]
                emotions, as_emotion, as_cause = (x[row, : len(window.pieces)] for x in of_pieces)
                own_keys = keys[row, : len(window.ids)]
                outputs[number] = EncoderOutput(emotions, as_emotion, as_cause, own_keys)
        return [outputs[number] for number in range(len(windows))]

    def encode(self, window: Window) -> EncoderOutput:
        return self.encode_many([window])[0]

    @torch.no_grad()
    def score_pairs(
        self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]
    ) -> PairScores:
        inputs = (torch.from_numpy(x).to(self.device) for x in (as_emotion, as_cause, relations))
        logits, queries = self.heads.score_pairs(*inputs)
        return PairScores(logits.sigmoid().cpu().numpy(), queries.cpu().numpy())
