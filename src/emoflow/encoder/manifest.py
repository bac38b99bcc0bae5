"""The model folder: a versioned manifest beside the adapter and the heads."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from safetensors import safe_open

from emoflow.core.emotions import FINE_LABELS, LABELS
from emoflow.core.errors import ModelError, short_repr
from emoflow.encoder.backbones.backbone import Backbone
from emoflow.encoder.backbones.registry import BACKBONES
from emoflow.models.labels import LabelSet, check_label_count, check_labels
from emoflow.models.manifest import (
    VERSION,
    Count,
    Positive,
    Share,
    TrainingSet,
    find_folder,
    read_manifest,
    unfinished_folder,
)
from emoflow.models.names import digest, name_with_digest
from emoflow.storage import sha256

WEIGHTS_FILE = "weights.safetensors"
DIVISORS_FILE = "divisors.safetensors"


class Base(msgspec.Struct, frozen=True):
    name: str
    """A Hugging Face Hub name, or the path of a folder."""
    revision: str | None
    sha256: dict[str, str]
    """The checksums, by file name."""
    backbone: str = "roberta"
    """A name in the table of backbones."""

    def __post_init__(self) -> None:
        if self.backbone not in BACKBONES:
            raise ModelError(
                f"the backbone of {self.name} is {short_repr(self.backbone)}, and this emoflow"
                f" knows only {', '.join(BACKBONES)}; upgrade emoflow"
            )


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a conversation is cut into windows and pieces, in training and in inference."""

    window_tokens: Positive = 512
    piece_tokens: Positive = 64
    """A longer utterance is read in pieces."""
    context_before_tokens: Count = 96
    context_after_tokens: Count = 32
    max_cause_before: Count = 8
    """The farthest cause, in utterances before the emotion."""
    max_cause_after: Count = 2
    # When unset, the rest are left out of a model's digest, so older models keep their names.
    emoji_names: bool | msgspec.UnsetType = msgspec.UNSET
    """Emoji are read as their names."""
    role_tags: bool | msgspec.UnsetType = msgspec.UNSET
    """A turn starts with "customer" or "agent" where its role is known."""
    live_context_tokens: Count | msgspec.UnsetType = msgspec.UNSET
    """In place of `context_before_tokens`, for a turn that is judged on its past alone."""

    def __post_init__(self) -> None:
        before = max(self.context_before_tokens, self.live_context_tokens or 0)
        context = before + self.context_after_tokens
        # A piece brings a speaker's tag and a separator, and may overhang the context on each side.
        if self.window_tokens <= context + 3 * (self.piece_tokens + 8):
            raise ValueError("window_tokens must hold both contexts and three pieces")


class Thresholds(msgspec.Struct, frozen=True):
    triplet: Share
    """A triplet is kept where P(emotion) × P(cause) reaches this, times its emotion's factor."""
    factors: dict[str, Annotated[float, msgspec.Meta(gt=0)]] = {}
    emotion: Share | msgspec.UnsetType = msgspec.UNSET
    """A turn has an emotion where P(emotion) reaches this. If unset, its triplets decide."""
    live_emotion: Share | msgspec.UnsetType = msgspec.UNSET
    """In place of `emotion`, for a turn that is judged on its past alone."""

    def for_live(self) -> "Thresholds":
        return msgspec.structs.replace(self, emotion=self.live_emotion or self.emotion)

    def factor(self, emotion: str) -> float:
        return self.factors.get(emotion, 1.0)

    def of(self, emotion: str) -> float:
        return self.triplet * self.factor(emotion)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    version: int = VERSION
    family: Literal["encoder"] = "encoder"
    name: str
    terms: str
    base: Base
    labels: tuple[str, ...] = LABELS
    languages: tuple[str, ...] = ("en",)
    layout: Layout
    thresholds: Thresholds
    adapter_scale: float
    weights_sha256: str
    divisors_sha256: str | None = None
    """None where the folder has no quantisation divisors. Each machine then measures its own."""
    trained_on: tuple[TrainingSet, ...]
    chosen_on: tuple[TrainingSet, ...]
    started_from: str | None = None
    taught_by: str | None = None
    valid_scores: dict[str, float]

    def __post_init__(self) -> None:
        check_labels(self.labels, FINE_LABELS)

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def find(cls, model: str | Path) -> "ModelFolder":
        """A packaged model by its name, or a folder that `train` wrote."""
        return cls.open(find_folder(model))

    @classmethod
    def open(cls, path: Path) -> "ModelFolder":
        manifest = read_manifest(path, Manifest, "encoder")
        _verify_checksum(path / WEIGHTS_FILE, manifest.weights_sha256)
        if manifest.divisors_sha256:
            _verify_checksum(path / DIVISORS_FILE, manifest.divisors_sha256)
        with safe_open(path / WEIGHTS_FILE, "np") as weights:
            (outputs,) = weights.get_slice("heads.emotion.bias").get_shape()
        check_label_count(path, manifest.labels, outputs)
        return cls(path, manifest)

    def with_threshold(self, threshold: float) -> "ModelFolder":
        changed = msgspec.structs.replace(self.manifest, thresholds=Thresholds(float(threshold)))
        return replace(self, manifest=changed)

    @property
    def backbone(self) -> Backbone:
        return BACKBONES[self.manifest.base.backbone]

    @property
    def labels(self) -> LabelSet:
        return LabelSet(self.manifest.labels)

    @property
    def network_digest(self) -> str:
        m = self.manifest
        return digest(m.weights_sha256, m.base.sha256, m.adapter_scale, m.layout)

    @property
    def name(self) -> str:
        """The name with a digest of everything that decides the model's answers."""
        m = self.manifest
        return name_with_digest(m.name, self.network_digest, m.thresholds, labels=m.labels)


def _verify_checksum(file: Path, expected: str) -> None:
    try:
        found = sha256(file)
    except OSError as error:
        raise unfinished_folder(error) from None
    if found != expected:
        raise ModelError(f"{file}: the checksum is wrong; copy the folder again")
