"""Folders and archives, and damage to any format."""

import pytest

import emoflow
from emoflow.core import limits
from tests.formats.vendors import zipped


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
