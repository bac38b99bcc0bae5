"""The files are written by pyarrow, and its own reading of them is the reference."""

import io
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet
import pytest

import emoflow
from emoflow.core import limits
from emoflow.formats.tables import parquet_decoder
from emoflow.formats.tables.cells import to_json_value

SENT = datetime(2026, 3, 14, 23, 30, 5, tzinfo=UTC)
ID = UUID("3f2c9a4e-7b1d-4c58-9e02-6a5d8c1f0b37").bytes
IDS = pa.array([ID, None], pa.uuid())
COMMENT = pa.struct({"text": pa.string(), "sent": pa.timestamp("s", "Asia/Tokyo")})
COLUMNS = {
    **{
        f"time in {unit}, {zone}": pa.array([SENT, None], pa.timestamp(unit, zone))
        for unit in ("s", "ms", "us", "ns")
        for zone in (None, "UTC", "Europe/Berlin", "+05:30")
    },
    "date": pa.array([SENT.date(), None]),
    "time of day": pa.array([SENT.time(), None]),
    "duration": pa.array([timedelta(seconds=65.5), None]),
    "decimal": pa.array([Decimal("12.50"), None]),
    "float": pa.array([0.1, float("nan")], pa.float32()),
    "large integer": pa.array([2**64 - 1, None], pa.uint64()),
    "boolean": pa.array([True, None]),
    "only nulls": pa.array([None, None]),
    "bytes": pa.array([b"caf\xe9", None]),
    "text of a UUID's size": pa.array([b"ticket-000000012", None], pa.binary(16)),
    "text view": pa.array(["Zoë", None], pa.string_view()),
    "dictionary": pa.array(["Zoë", None]).dictionary_encode(),
    "list": pa.array([[1, None], None]),
    "map": pa.array([[("queue", 1)], None], pa.map_(pa.string(), pa.int8())),
    "list of structs": pa.array([[{"text": "a", "sent": SENT}, None], []], pa.list_(COMMENT)),
    "uuid": IDS,
    "nested uuid": pa.ListArray.from_arrays([0, 2, 2], pa.StructArray.from_arrays([IDS], ["id"])),
}


def as_parquet(columns, **options):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), out, **options)
    return out.getvalue()


@pytest.mark.parametrize("store_schema", [True, False])
@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_every_type_is_read_as_pyarrow_reads_it(compression, store_schema):
    data = as_parquet(COLUMNS, compression=compression, store_schema=store_schema)
    expected = pyarrow.parquet.ParquetFile(io.BytesIO(data)).read().to_pylist()
    assert to_json_value(parquet_decoder.decode(data, limits.FILE_BYTES)[1]) == to_json_value(
        expected
    )


def test_a_time_keeps_its_zone(parsed):
    columns = {"text": ["Hi"], "time": pa.array([SENT], pa.timestamp("s", "Europe/Berlin"))}
    (found,) = parsed(as_parquet(columns))
    assert found.utterances[0].sent_at == "2026-03-15T00:30:05+01:00"


def test_rows_keep_their_order_across_row_groups(said):
    texts = [f"line {number}" for number in range(700)]
    data = as_parquet({"speaker": ["Ana"] * 700, "text": texts}, row_group_size=300)
    assert said(data) == [[f"Ana|{text}" for text in texts]]


@pytest.mark.parametrize("kind", [pa.string(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(parsed, monkeypatch, kind):
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(emoflow.InputError, match="bytes when unpacked is over the limit"):
        parsed(as_parquet({"text": pa.array(["x" * 1000] * 300, kind)}))


def test_a_damaged_file_is_refused_quietly(parsed, capfd):
    """With the encoding's byte changed, arro3 aborts the process that reads it."""
    data = as_parquet({"id": [1, 2]}, use_dictionary=False, data_page_version="1.0")
    plain_page, dictionary_page = b"\x2c\x15\x04\x15\x00", b"\x2c\x15\x04\x15\x10"
    assert data.count(plain_page) == 1
    noise = random.Random(0).randbytes(100)
    for damaged in (data.replace(plain_page, dictionary_page), data[:5] + noise + data[-8:]):
        with pytest.raises(emoflow.InputError, match="Parquet file is damaged"):
            parsed(damaged)
    assert capfd.readouterr().err == ""
