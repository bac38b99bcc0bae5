"""Files from the Hugging Face Hub."""

import os
from pathlib import Path

from emoflow.core.errors import ModelError, first_line


def download(name: str, revision: str | None, file: str) -> Path:
    """A file of a model on the Hub. One at a given commit is fetched only once."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision))
    except Exception as error:  # The Hub's client lets its transport's own errors through.
        raise ModelError(
            f"could not download {name} from the Hugging Face Hub ({first_line(error)});"
            " check the name and the connection, which only the first run needs"
        ) from error
