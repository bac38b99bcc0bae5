"""Parquet files."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.document import Document
from emoflow.formats.logs import openai, sharegpt
from emoflow.formats.tables import json_rows

_DECODER = Path(__file__).with_name("parquet_decoder.py")
_OUT_OF_MEMORY = re.compile(rb"memory allocation of|MemoryError")


def recognises(document: Document) -> bool:
    return document.data.startswith(b"PAR1\x15")


def read(document: Document) -> Iterator[Conversation]:
    max_bytes = min(limits.FILE_BYTES, limits.unpacked_limit(len(document.data)))
    decoded = subprocess.run(
        [sys.executable, "-P", _DECODER, str(max_bytes)],
        input=document.data,
        # The child finds arro3 wherever this process would.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        capture_output=True,
        check=False,
    )
    if _OUT_OF_MEMORY.search(decoded.stderr):
        raise InputError(
            "this Parquet file needs too much memory when unpacked, or is damaged; save it as CSV"
        )
    if decoded.returncode:
        raise InputError("this Parquet file is damaged or has a password; save it again")
    size, rows = pickle.loads(decoded.stdout)
    limits.check_limit(size, limits.FILE_BYTES, "bytes when unpacked")
    limits.check_unpacking(size, len(document.data))
    inner = json_rows.as_document(rows, document)
    # Chatbot logs are also published as Parquet, with all turns of a conversation in one cell.
    reader = next((log for log in (openai, sharegpt) if log.recognises(inner)), json_rows)
    conversations: Iterator[Conversation] = reader.read(inner)
    return conversations
