"""Download a data set's files from their pinned upstream addresses."""

import os
import sys

from emoflow.core.errors import InputError
from emoflow.datasets.sources import SourceFile
from emoflow.storage import download_file

_UPSTREAM = "https://raw.githubusercontent.com"


def fetch(file: SourceFile) -> bool:
    """Download the file unless it is already there and intact. True if it was downloaded."""
    if file.is_intact():
        return False
    url = f"{os.environ.get('EMOFLOW_DATA_MIRROR', _UPSTREAM).rstrip('/')}/{file.upstream}"
    try:
        download_file(url, file.sha256, file.path, show_progress=sys.stderr.isatty())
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
