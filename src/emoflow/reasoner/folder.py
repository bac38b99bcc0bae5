"""The folder of a trained LLM: a Hugging Face model, and a manifest with its prompt settings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from emoflow.core.errors import ModelError
from emoflow.models.manifest import MANIFEST_FILE, TrainingSet, read_manifest
from emoflow.reasoner.prompt import Modalities, TrainedStyle
from emoflow.storage import folder_sha256

CONFIG_FILE = "config.json"


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    version: int = 1
    family: Literal["reasoner"] = "reasoner"
    name: str
    terms: str
    base: str
    started_from: str | None
    style: TrainedStyle
    modalities: Modalities
    max_tokens: int
    weights_sha256: str
    trained_on: tuple[TrainingSet, ...]


@dataclass(frozen=True)
class LlmFolder:
    path: Path
    digest: str
    manifest: Manifest | None
    """None for a chat model that emoflow did not train."""

    @property
    def title(self) -> str:
        return self.manifest.name if self.manifest else self.path.resolve().name

    @classmethod
    def open(cls, path: Path) -> "LlmFolder":
        digest = folder_sha256(path)
        if not (path / MANIFEST_FILE).exists():
            return cls(path, digest, None)
        manifest = read_manifest(path, Manifest, "reasoner")
        if digest != manifest.weights_sha256:
            raise ModelError(f"{path}: the weights' checksum is wrong; copy the folder again")
        return cls(path, digest, manifest)
