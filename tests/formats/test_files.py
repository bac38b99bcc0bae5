"""Folders and archives, and damage to any format."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import emoflow
from emoflow.core import limits
from emoflow.formats import reading, registry
from emoflow.formats.document import Document
from emoflow.formats.options import ReadOptions
from tests.formats.vendors import zipped
from tests.paths import ROOT


def test_other_files_in_a_folder_are_named_and_passed_over(saved, tmp_path, caplog):
    saved("Ana: hi", "a.txt")
    saved("Some prose.", "notes.txt")
    saved(zipped(b="Ben: hi"), "more.zip")
    assert [c.speakers for c in emoflow.read(tmp_path)] == [("Ana",), ("Ben",)]
    assert "notes.txt: the format was not recognised" in caplog.text


def test_a_faulty_file_in_a_folder_is_refused(saved, tmp_path):
    saved("Ana: hi", "a.txt")
    saved('{"utterances": [', "b.json")
    with pytest.raises(emoflow.InputError, match=r"b\.json: line 1"):
        list(emoflow.read(tmp_path))


def test_an_archive_is_read_in_place(saved, tmp_path):
    (found,) = emoflow.read(saved(zipped(**{"in/a.txt": "Ana: hi"}), "in.zip"))
    assert found.source == f"{tmp_path}/in.zip/in/a.txt"
    assert [path.name for path in tmp_path.iterdir()] == ["in.zip"]


@pytest.mark.parametrize("name", ["a.txt", "word/document.xml", "xl/workbook.xml"])
def test_an_archive_that_unpacks_too_large_is_refused(parsed, monkeypatch, name):
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 5000)
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    with pytest.raises(emoflow.InputError, match="9,000 bytes when unpacked is over the limit"):
        parsed(zipped(**{name: "a" * 9000}))


def test_from_overrides_the_content(said):
    assert said("speaker,text: hi", format="transcript") == [["speaker,text|hi"]]


SEEDS = [
    *(path.read_text()[:700] for path in sorted((ROOT / "examples").iterdir()) if path.is_file()),
    "3/14/26, 9:05 PM - Ana: hi\n[3/14/26, 9:06:01 PM] Ben: <Media omitted>",
    "1\n00:00:01,000 --> 00:00:02,000\n- Ana: hi\n",
    "Ana  0:01\nhi\n0:0:1.0 --> 0:0:2.0\nANA\nhi",
    "7 1\n(1,1)\n1 | Ana | joy | hi | 00:00:01.000 - 00:00:02.000",
    '[{"type": "message", "ts": "1770000000.1", "text": "<@U1>", "date": "2026-03-14 09:00+01"}]',
]


@settings(max_examples=600)
@given(
    seed=st.sampled_from(SEEDS),
    edits=st.lists(
        st.tuples(
            st.integers(0, 120), st.integers(0, 4), st.text('9:-./,"[]{}<>|\n a', max_size=4)
        ),
        max_size=3,
    ),
    format=st.none() | st.sampled_from(sorted(registry.READERS)),
)
def test_damaged_input_is_read_or_refused_by_every_reader(seed, edits, format):
    for place, length, text in edits:
        seed = seed[:place] + text + seed[place + length :]
    with suppress(emoflow.InputError):
        for found in reading.read_document(
            Document("x", seed.encode(), ReadOptions(format=format))
        ):
            assert emoflow.from_record(emoflow.to_record(found)) == found
