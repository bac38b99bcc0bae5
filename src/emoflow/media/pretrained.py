"""Load a model from the Hugging Face Hub, from its cache or from a folder."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download

from emoflow.core.errors import ModelError, first_line
from emoflow.models.sessions import limit_library_threads


def load(model_class: Any, name: str, revision: str | None, *, use_gpu: bool) -> tuple[Any, Any]:
    """The model and its processor. Code and pickles in the model's repository are never run."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    try:
        model, processor = _load_cached_first(model_class, name, revision)
    except Exception as error:  # transformers passes on the errors of many other libraries.
        raise ModelError(
            f"{name} could not be loaded ({first_line(error)});"
            " check the name and the connection (only the first run needs the network)"
        ) from error
    limit_library_threads()
    gpu = torch.accelerator.current_accelerator(check_available=True) if use_gpu else None
    return model.to(gpu or "cpu").eval(), processor


def _load_cached_first(model_class: Any, name: str, revision: str | None) -> tuple[Any, Any]:
    """Load a cached model by the path of its folder.

    If it were loaded by name, transformers would contact the Hub, even with `local_files_only`.
    """
    if not Path(name).is_dir():
        # If the cached copy is missing or incomplete, the download below completes it.
        with suppress(Exception):
            folder = snapshot_download(
                name, revision=revision, allow_patterns="config.json", local_files_only=True
            )
            return _from_pretrained(model_class, str(folder), None)
    return _from_pretrained(model_class, name, revision)


def _from_pretrained(model_class: Any, name: str, revision: str | None) -> tuple[Any, Any]:
    """Load the weights last, so that an interrupted download never looks complete."""
    options = {"revision": revision, "trust_remote_code": False}
    processor = transformers.AutoProcessor.from_pretrained(name, **options)
    transformers.GenerationConfig.from_pretrained(name, revision=revision)
    model = model_class.from_pretrained(name, use_safetensors=True, dtype=torch.float32, **options)
    return model, processor
