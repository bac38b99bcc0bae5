"""A file that is read bit by bit gives what it would give whole."""

import csv
import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.core import limits
from emoflow.formats import files, long_lists, pages, reading
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from tests.formats import vendors
from tests.formats.vendors import zipped

HEADER = ["ticket id", "author", "created", "text"]


def written(kind, rows):
    if kind == "csv":
        out = io.StringIO()
        csv.writer(out).writerows([HEADER, *rows])
        return out.getvalue()
    shapes = {
        "rows": lambda row: dict(zip(HEADER, row, strict=True)),
        "records": lambda row: {"utterances": [{"speaker": row[1], "text": row[3]}]},
        "openai": lambda row: {"messages": [{"role": "user", "content": row[3]}]},
    }
    return "".join(json.dumps(shapes[kind](row), ensure_ascii=False) + "\n" for row in rows)


KINDS = ["csv", "rows", "records", "openai"]
ROWS = st.lists(
    st.tuples(
        st.sampled_from("ABC"),
        st.sampled_from(["Ana", "Ben"]),
        st.sampled_from(["1/2/26 10:00", "3/2/26 09:00"]),
        st.text('ab é,"\n{', min_size=1, max_size=30).map("x{}".format),
    ),
    min_size=4,
    max_size=20,
)


@settings(max_examples=60)
@given(rows=ROWS, kind=st.sampled_from(KINDS), encoding=st.sampled_from(["utf-8-sig", "utf-16"]))
def test_in_parts_as_whole(rows, kind, encoding):
    # Only the last row settles the order of the dates.
    data = written(kind, [*rows, ("D", "Di", "30/3/26", "Hi")]).encode(encoding)
    whole = list(reading.read_document(Document("x", data)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "HEAD_BYTES", 400 if kind != "csv" else 120)
        opened = files.open_stream("x", io.BytesIO(data), ReadOptions())
        assert list(reading.read_opened(opened)) == whole


@pytest.mark.parametrize("kind", KINDS)
def test_memory_does_not_follow_the_files_size(saved, monkeypatch, kind):
    monkeypatch.setattr(files, "HEAD_BYTES", 20_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)

    def peak(count):
        rows = [(n % (count // 2), "Ana", "2026-03-01", f"{n} " + "x" * 2000) for n in range(count)]
        path = saved(written(kind, rows))
        tracemalloc.start()
        assert sum(len(found.utterances) for found in emoflow.read(path)) == count
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60) > peak(600) - 400_000


def test_a_large_file_of_another_kind_is_refused_at_its_limit(saved, monkeypatch):
    monkeypatch.setattr(files, "HEAD_BYTES", 100)
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(emoflow.InputError, match="1,600 bytes is over the limit"):
        list(emoflow.read(saved("Ana: hi\n" * 200)))


def test_a_record_may_spread_over_lines_and_the_first_may_be_damaged(saved):
    one = {"utterances": [{"text": "Hi"}]}
    lines = ['{"utterances": [{"te', json.dumps(one), "", json.dumps(one, indent=2), "\0\0"]
    faults = []
    found = reading.read(saved("\n".join(lines)), ReadOptions(on_fault=faults.append))
    assert len(list(found)) == 2
    assert ["line 1," in str(faults[0]), "line 11 has a NUL" in str(faults[1])] == [True, True]


def test_a_date_that_is_none_does_not_settle_the_order(saved):
    rows = [
        ("A", "Ana", "1/2/26", "Hi"),
        ("A", "Ben", "2/1/26", "Hi"),
        ("B", "Cy", "45/45/26", "Hi"),
    ]
    with pytest.raises(emoflow.InputError, match="pass --date-order dmy"):
        list(reading.read(saved(written("csv", rows)), ReadOptions(on_fault=print)))


def chats(count):
    return [vendors.chatgpt(f"c{number}", title="Café ]") for number in range(count)]


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(files, "HEAD_BYTES", 3000)
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    monkeypatch.setattr(pages, "_MAX_PAGE_BYTES", 1000)
    monkeypatch.setattr(long_lists, "_CHUNK_BYTES", 7)


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.usefixtures("small_limits")
def test_a_json_list_over_the_limit_is_read_item_by_item(parsed, indent, is_zipped):
    text = json.dumps(chats(20), indent=indent, ensure_ascii=False)
    found = parsed(zipped(**{"conversations.json": text}) if is_zipped else text)
    (alone,) = parsed(chats(1))
    assert [chat.id for chat in found] == [f"c{number}" for number in range(20)]
    assert all((chat.utterances, chat.meta) == (alone.utterances, alone.meta) for chat in found)


@pytest.mark.parametrize(("end", "item"), [(-1, 21), (-50, 20)])
@pytest.mark.usefixtures("small_limits")
def test_a_long_list_that_is_cut_off_is_refused(parsed, end, item):
    with pytest.raises(emoflow.InputError, match=f"item {item} is cut off"):
        parsed(json.dumps(chats(20))[:end])
