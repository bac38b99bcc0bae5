"""Parquet files."""

import io
from collections.abc import Iterator

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.formats import archives
from emoflow.formats.document import Document
from emoflow.formats.logs import openai, sharegpt
from emoflow.formats.tables import json_rows

_BATCH_ROWS = 256


def recognises(document: Document) -> bool:
    return document.data.startswith(b"PAR1\x15")


def read(document: Document) -> Iterator[Conversation]:
    import pyarrow.parquet

    rows, size = [], 0
    with archives.opening("Parquet file"):
        for batch in pyarrow.parquet.ParquetFile(io.BytesIO(document.data)).iter_batches(
            _BATCH_ROWS
        ):
            size += batch.nbytes
            limits.check_limit(size, limits.FILE_BYTES, "bytes when unpacked")
            rows += batch.to_pylist()
    inner = json_rows.as_document(rows, document)
    # Published chat logs come as Parquet too, with a conversation's turns in one cell.
    reader = next((log for log in (openai, sharegpt) if log.recognises(inner)), json_rows)
    conversations: Iterator[Conversation] = reader.read(inner)
    return conversations
