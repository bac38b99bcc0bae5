"""The cache of built graphs. Only a model's first run needs the base model or a connection."""

import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from emoflow.core.errors import ModelError
from emoflow.encoder import base
from emoflow.encoder.manifest import ModelFolder
from emoflow.models.names import digest
from emoflow.storage import cache_folder, flush

log = logging.getLogger(__name__)

ENCODER_GRAPH = "read.onnx"
PAIR_GRAPH = "link.onnx"
# Raise this whenever `graph` builds something else from the same weights.
_GRAPH_VERSION = 1

Precision = Literal["int8", "fp32"]


def cached_graphs(model: ModelFolder, precision: Precision) -> Path:
    """The folder with the model's graphs and tokenizer, built now if this is its first run."""
    key = model.network_digest
    if precision == "int8" and model.manifest.divisors_sha256:
        key = digest(key, model.manifest.divisors_sha256)
    folder = cache_folder() / "models" / f"{key[:16]}-{precision}-v{_GRAPH_VERSION}"
    if folder.is_dir():
        return folder
    # Imported here because it brings asyncio, which a warm start can do without.
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                _build(model, precision, folder)
    except OSError as error:
        raise ModelError(
            f"{folder.parent}: {error.strerror}; set EMOFLOW_CACHE to a folder you can write to"
        ) from None
    return folder


def _build(model: ModelFolder, precision: Precision, folder: Path) -> None:
    manifest = model.manifest
    log.info("first run of %s: fetching %s and preparing it, once", model.name, manifest.base.name)
    if manifest.terms:
        log.warning(
            "the weights of %s are %s. For other uses, train on your own labels"
            " (`emoflow train`) or use an LLM whose terms allow it.",
            manifest.name,
            manifest.terms,
        )
    base_folder = base.locate(manifest.base)
    draft = folder.with_suffix(".part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        module = [sys.executable, "-P", "-m", "emoflow.encoder.graph"]
        paths = [str(path.resolve()) for path in (model.path, base_folder, draft)]
        result = subprocess.run(
            [*module, *paths, precision],
            # The child finds emoflow wherever this process did.
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            cwd=draft,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )
        if result.returncode:
            reason = result.stderr.strip().rpartition("\n")[2] or f"status {result.returncode}"
            raise ModelError(
                f"could not prepare {model.name} ({reason});"
                f" check that 2 GB of memory and 1 GB in {folder.parent} are free"
            )
        for file in draft.iterdir():
            flush(file)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
