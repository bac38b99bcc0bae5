"""Files from the Hugging Face Hub."""

import logging
import os
from pathlib import Path

from emoflow.core.errors import ModelError, first_line
from emoflow.storage import sha256

log = logging.getLogger(__name__)


def download(name: str, revision: str | None, file: str, checksum: str | None = None) -> Path:
    """A file of a model on the Hub. One at a given commit is fetched only once.

    The Hub's client never checks its cache. Given the SHA-256, a damaged copy is fetched again.
    """
    path = _fetch(name, revision, file)
    if checksum is None or sha256(path) == checksum:
        return path
    log.warning("%s is damaged, so it is downloaded again", path)
    path = _fetch(name, revision, file, again=True)
    if sha256(path) != checksum:
        raise ModelError(
            f"the Hugging Face Hub gave another {file} of {name} than expected"
            " (the checksum is wrong); try again"
        )
    return path


def _fetch(name: str, revision: str | None, file: str, *, again: bool = False) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, file, revision=revision, force_download=again))
    except Exception as error:  # The Hub's client lets its transport's own errors through.
        raise ModelError(
            f"could not download {name} from the Hugging Face Hub ({first_line(error)});"
            " check the name and the connection, which only the first run needs"
        ) from error
