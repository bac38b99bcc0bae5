"""A script that decodes the Parquet file on its standard input, and writes the rows as a pickle.

It runs in its own process because arro3 aborts the whole process on some damaged files.
It imports nothing from emoflow, so that it starts quickly.
"""

import base64
import io
import pickle
import re
import sys
from typing import Any
from uuid import UUID

from arro3.core import Array, DataType, Schema
from arro3.io import read_ipc_stream, read_parquet

_BATCH_ROWS = 256
# An entry of the footer's metadata: its key, the length of its value, and the value in base64.
_SAVED_SCHEMA = re.compile(rb"\x0cARROW:schema\x18[\x80-\xff]*[\x00-\x7f]([A-Za-z0-9+/=]+)")


def decode(data: bytes, max_bytes: int) -> tuple[int, list[dict[str, Any]]]:
    """The unpacked size and the rows. Decoding stops, with no rows, once the size is too large."""
    batches = read_parquet(data, batch_size=_BATCH_ROWS)
    schema = _saved_schema(data) or batches.schema
    rows, size = [], 0
    for batch in batches:
        arrays = list(map(_restored, batch.columns, schema.types))
        size += sum(array.nbytes for array in arrays)
        if size > max_bytes:
            return size, []
        columns = [_values(array) for array in arrays]
        rows += [dict(zip(schema.names, row, strict=True)) for row in zip(*columns, strict=True)]
    return size, rows


def _saved_schema(data: bytes) -> Schema | None:
    """The types as the writer had them. arro3 drops the zone of times that are in whole seconds."""
    footer_size = int.from_bytes(data[-8:-4], "little")
    found = _SAVED_SCHEMA.search(data, len(data) - 8 - footer_size)
    return read_ipc_stream(io.BytesIO(base64.b64decode(found[1]))).schema if found else None


def _restored(array: Array, saved: DataType) -> Array:
    if DataType.is_dictionary(array.type) and array.type.value_type is not None:
        # So that a long text counts towards the limit once for each row that has it.
        return array.cast(array.type.value_type)
    # The printed form of a type includes the types that are nested in it.
    return array.cast(saved) if "Timestamp" in repr(saved) else array


def _values(array: Array) -> list[Any]:
    kind, values = array.type, array.to_pylist()
    has_uuids = "FixedSizeBinary(16)" in repr(kind)
    return [_with_uuids(value, kind) for value in values] if has_uuids else list(values)


def _with_uuids(value: Any, kind: DataType) -> Any:
    """arro3 gives a UUID as its 16 bytes. These are never all ASCII, unlike a text of that size."""
    if isinstance(value, bytes) and kind == DataType.binary(16) and not value.isascii():
        return UUID(bytes=value)
    if isinstance(value, dict):
        return {field.name: _with_uuids(value[field.name], field.type) for field in kind.fields}
    if isinstance(value, list) and (item_kind := kind.value_type) is not None:
        return [_with_uuids(item, item_kind) for item in value]
    return value


if __name__ == "__main__":
    pickle.dump(decode(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout.buffer)
