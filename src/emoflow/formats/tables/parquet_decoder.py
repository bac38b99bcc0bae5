"""A script that decodes the Parquet file on its standard input, and writes the rows as a pickle.

It runs in its own process because arro3 aborts the whole process on some damaged files, and
because a few bytes can unpack to gigabytes before anything can measure them.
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

_BATCH_ROWS = 64
# What a value adds to the size, even if it is null. Arrow needs no space for a null.
_VALUE_BYTES = 8
_MIN_ROW_BYTES = 128
# Each row gets a copy of its fields' names. Only unusually long ones are counted.
_FREE_NAME_CHARS = 64
_BASE_MEMORY_BYTES = 512 * 2**20
_MEMORY_PER_BYTE = 16
# An entry of the footer's metadata: its key, the length of its value, and the value in base64.
_SAVED_SCHEMA = re.compile(rb"\x0cARROW:schema\x18[\x80-\xff]*[\x00-\x7f]([A-Za-z0-9+/=]+)")


def decode(data: bytes, max_bytes: int) -> tuple[int, list[dict[str, Any]]]:
    """The unpacked size and the rows. Decoding stops, with no rows, once the size is too large."""
    batches = read_parquet(data, batch_size=_BATCH_ROWS)
    schema = _saved_schema(data) or batches.schema
    names, rows, size = schema.names, [], 0
    for batch in batches:
        arrays = list(map(_restored, batch.columns, schema.types))
        if (arrow_size := sum(array.nbytes for array in arrays)) > max_bytes:
            return arrow_size, []
        columns = [_values(array) for array in arrays]
        new_rows = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        size += max(_size(new_rows, max_bytes - size), _MIN_ROW_BYTES * len(new_rows))
        if size > max_bytes:
            return size, []
        rows += new_rows
    return size, rows


def _size(values: list[Any], enough: int) -> int:
    """The size of the values and of all that is nested in them. Counting stops above `enough`."""
    size, lists = 0, [values]
    while lists and size <= enough:
        items = lists.pop()
        size += _VALUE_BYTES * len(items)
        for item in items if size <= enough else ():
            if isinstance(item, str | bytes):
                size += len(item)
            elif isinstance(item, dict):
                size += sum(len(name) for name in item if len(name) > _FREE_NAME_CHARS)
                lists.append(list(item.values()))
            elif isinstance(item, list | tuple):
                lists.append(list(item))
    return size


def _limit_memory(max_bytes: int) -> None:
    if sys.platform == "linux":
        import resource  # noqa: TID251

        wanted = _BASE_MEMORY_BYTES + _MEMORY_PER_BYTE * max_bytes
        current, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if current == resource.RLIM_INFINITY or wanted < current:
            resource.setrlimit(resource.RLIMIT_DATA, (wanted, ceiling))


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
    _limit_memory(int(sys.argv[1]))
    pickle.dump(decode(sys.stdin.buffer.read(), int(sys.argv[1])), sys.stdout.buffer)
