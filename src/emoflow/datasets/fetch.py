"""Download a data set's files from their pinned upstream addresses."""

import http.client
import os
import urllib.error
import urllib.request

from tqdm import tqdm

from emoflow.core import limits
from emoflow.core.errors import InputError
from emoflow.datasets.sources import SourceFile
from emoflow.storage import replacing, sha256

_UPSTREAM = "https://raw.githubusercontent.com"
_TIMEOUT_S = 60
_CHUNK_BYTES = 2**16


def fetch(file: SourceFile) -> bool:
    """Bring the file to its place, unless it is there already. True if it was downloaded.

    It takes its name only once its checksum is right.
    """
    if file.is_intact():
        return False
    url = f"{os.environ.get('EMOFLOW_DATA_MIRROR', _UPSTREAM).rstrip('/')}/{file.upstream}"
    file.path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file.path) as draft:
        try:
            with (
                urllib.request.urlopen(url, timeout=_TIMEOUT_S) as response,
                draft.open("wb") as out,
                tqdm(
                    desc=file.name, total=response.length, unit="B", unit_scale=True, disable=None
                ) as bar,
            ):
                while out.tell() <= limits.FILE_BYTES and (chunk := response.read(_CHUNK_BYTES)):
                    bar.update(out.write(chunk))
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise InputError(
                f"{file.name}: could not download {url} ({error}); check the connection,"
                " or set EMOFLOW_DATA to a folder that holds the data"
            ) from None
        if sha256(draft) != file.sha256:
            raise InputError(
                f"{file.name}: {url} did not give the published file (the checksum is wrong),"
                " so nothing was kept; try again"
            )
    return True
