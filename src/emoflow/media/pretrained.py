"""Loading a model from the Hugging Face Hub or from a folder."""

from typing import Any

import torch
import transformers

from emoflow.core.errors import ModelError, first_line


def load(kind: Any, name: str, revision: str | None, *, use_gpu: bool, **more: Any) -> Any:
    """The model and its processor. No code or pickle of theirs is run."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    common = {"revision": revision, "trust_remote_code": False}
    try:
        processor = transformers.AutoProcessor.from_pretrained(name, **common)
        model = kind.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, **common, **more
        )
    except Exception as error:  # transformers lets the errors of many libraries through.
        raise ModelError(
            f"{name} could not be loaded ({first_line(error)});"
            " check the name and the connection, which only the first run needs"
        ) from error
    gpu = torch.accelerator.current_accelerator(check_available=True) if use_gpu else None
    return model.to(gpu or "cpu").eval(), processor
