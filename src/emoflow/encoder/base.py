"""The pretrained encoder under a model: finding its files and checking them."""

import json
from collections.abc import Mapping
from pathlib import Path

from emoflow.core.errors import ModelError
from emoflow.encoder.backbones.backbone import Config
from emoflow.encoder.backbones.registry import backbone_name
from emoflow.encoder.manifest import Base
from emoflow.models.downloads import download
from emoflow.storage import sha256

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.safetensors"
_FILES = (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE)


def pin(name: str, revision: str | None) -> tuple[Base, Path]:
    """Fetch a base model to train on, and describe it so that it can be found again."""
    folder = _fetch(name, revision, {})
    backbone = backbone_name(read_config(folder), name)
    checksums = {file: sha256(folder / file) for file in _FILES}
    if Path(name).is_dir():
        return Base(str(folder.resolve()), None, checksums, backbone), folder
    # The Hub's cache names a snapshot's folder after its commit.
    return Base(name, folder.name, checksums, backbone), folder


def locate(base: Base) -> Path:
    """The folder that holds exactly the files that a model was trained on."""
    folder = _fetch(base.name, base.revision, base.sha256)
    for file in _FILES:
        if sha256(folder / file) != base.sha256.get(file):
            raise ModelError(
                f"{folder / file} is not the file that this model was trained on; restore it"
            )
    return folder


def read_config(folder: Path) -> Config:
    config: Config = json.loads((folder / CONFIG_FILE).read_bytes())
    return config


def _fetch(name: str, revision: str | None, checksums: Mapping[str, str]) -> Path:
    folder = Path(name)
    if not folder.is_dir() and not folder.is_absolute():
        folder, *_ = [download(name, revision, file, checksums.get(file)).parent for file in _FILES]
    for file in _FILES:
        if not (folder / file).is_file():
            raise ModelError(f"{folder / file} is missing; a base model needs {', '.join(_FILES)}")
    return folder
