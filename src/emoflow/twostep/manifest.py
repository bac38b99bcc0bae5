"""The folder of a two-step model: two Hugging Face models, and how each reads a conversation."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from emoflow.core.emotions import LABELS
from emoflow.core.errors import ModelError
from emoflow.models.labels import check_label_count, check_labels
from emoflow.models.manifest import Positive, Share, TrainingSet, read_manifest
from emoflow.models.names import name_with_digest
from emoflow.storage import folder_sha256

FAMILY = "twostep"
CLASSIFIER, EXTRACTOR = "classifier", "extractor"

Length = Annotated[int, msgspec.Meta(ge=48)]


class ClassifierLayout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    context: bool = True
    max_tokens: Length = 512


class ExtractorLayout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    context: Literal["full", "past"] = "full"
    max_tokens: Length = 400
    reach_tokens: Positive = 1024
    """How far from the utterance an answer may lie. Without a bound, time would be quadratic."""
    max_causes: Positive = 1
    no_cause: bool = False


class Thresholds(msgspec.Struct, frozen=True):
    further_cause: Share = 0.5
    """A further cause must be this many times as likely as the first."""
    no_cause: Share = 1.0
    """There is no cause where "no answer" is likelier than this."""


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    family: Literal["twostep"] = "twostep"
    name: str
    terms: str
    bases: dict[str, str]
    labels: tuple[str, ...] = LABELS
    languages: tuple[str, ...]
    classifier: ClassifierLayout
    extractor: ExtractorLayout
    thresholds: Thresholds
    weights_sha256: dict[str, str]
    trained_on: tuple[TrainingSet, ...]
    chosen_on: tuple[TrainingSet, ...]
    valid_scores: dict[str, float]

    def __post_init__(self) -> None:
        check_labels(self.labels, LABELS)


@dataclass(frozen=True)
class TwoStepFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> "TwoStepFolder":
        manifest = read_manifest(path, Manifest, FAMILY)
        for step in (CLASSIFIER, EXTRACTOR):
            if folder_sha256(path / step) != manifest.weights_sha256.get(step):
                raise ModelError(f"{path / step}: the checksum is wrong; copy the folder again")
        config = json.loads((path / CLASSIFIER / "config.json").read_bytes())
        check_label_count(path, manifest.labels, len(config["id2label"]))
        return cls(path, manifest)

    def name(self, min_confidence: float | None = None) -> str:
        """The name with a digest of everything that decides the model's answers."""
        m = self.manifest
        settings = (m.weights_sha256, m.classifier, m.extractor, m.thresholds, min_confidence)
        return name_with_digest(m.name, *settings, labels=m.labels)
