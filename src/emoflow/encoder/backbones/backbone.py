"""The description of a kind of pretrained encoder, from which training and inference build it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Config = Mapping[str, Any]
"""A base model's config.json."""


class EmbeddingNames(NamedTuple):
    words: str
    positions: str
    token_types: str
    norm: str


class LayerNames(NamedTuple):
    """Module names, in which `{}` stands for the layer's number."""

    query: str
    key: str
    value: str
    attention_output: str
    attention_norm: str
    intermediate: str
    output: str
    output_norm: str

    def of_layer(self, number: int) -> "LayerNames":
        return LayerNames(*(name.format(number) for name in self))


@dataclass(frozen=True, kw_only=True)
class Backbone:
    """An encoder built like BERT: learned positions, Gelu, and LayerNorm after each residual sum.

    Names are those of the modules of `transformers.AutoModel`.
    """

    model_types: tuple[str, ...]
    """The values of `model_type` in config.json that this backbone covers."""
    embeddings: EmbeddingNames
    layer: LayerNames
    weight_name: Callable[[str], str]
    """From a tensor's name in the base model's file to its name in the model."""
    first_position: Callable[[Config], int]
    """The row of the position embeddings that the first token uses."""
    lora_targets: tuple[str, ...]
    """The last parts of the names of the linear layers that get an adapter."""
    mask_tokens: tuple[str, ...]
    """Training uses the first of these that the tokenizer has."""
    text_replacements: Mapping[str, str]
    """Regular expressions and their replacements, applied to text before it is tokenised."""

    def max_tokens(self, config: Config) -> int:
        return int(config["max_position_embeddings"]) - self.first_position(config)
