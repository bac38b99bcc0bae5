"""Download a data set's files from their pinned upstream addresses."""

import os
import sys

import pooch

from emoflow.core.errors import InputError
from emoflow.datasets.sources import SourceFile
from emoflow.storage import replacing

_UPSTREAM = "https://raw.githubusercontent.com"
_TIMEOUT_S = 60
_CHUNK_BYTES = 2**16


def fetch(file: SourceFile) -> bool:
    """Download the file unless it is already there and intact. True if it was downloaded."""
    if file.is_intact():
        return False
    url = f"{os.environ.get('EMOFLOW_DATA_MIRROR', _UPSTREAM).rstrip('/')}/{file.upstream}"
    pooch.get_logger().setLevel("ERROR")
    download = pooch.HTTPDownloader(sys.stderr.isatty(), _CHUNK_BYTES, timeout=_TIMEOUT_S)
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        # Alone, pooch leaves a file that only its owner can read, or half of one after a kill.
        with replacing(file.path) as draft:
            pooch.retrieve(url, file.sha256, draft.name, draft.parent, downloader=download)
    except OSError as error:
        raise InputError(
            f"{file.name}: could not download {url} ({error}); check the connection,"
            " or set EMOFLOW_DATA to a folder that holds the data"
        ) from None
    except ValueError:
        raise InputError(
            f"{file.name}: {url} did not give the published file (the checksum is wrong),"
            " so nothing was kept; try again"
        ) from None
    return True
