import re

import pytest

from emoflow import InputError, read
from emoflow.core import limits

TEXT = "Zoë: That’s £40 gone…\nJosé: Désolé.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(saved, encoding, newline):
    (found,) = read(saved(TEXT.replace("\n", newline).encode(encoding)))
    turns = [(u.speaker, u.text) for u in found.utterances]
    assert turns == [("Zoë", "That’s £40 gone…"), ("José", "Désolé.")]


@pytest.mark.parametrize(
    "text", ["Lovely 🇦🇺", "for €0?!? Never", "¯\\_(ツ)_/¯ ???!!! $$$ ###", "a™"]
)
def test_utf_8_is_never_taken_for_another_encoding(saved, text):
    (found,) = read(saved(f"Ana: {text}\nBen: ok"))
    assert found.utterances[0].text == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "nothing in it"),
        (b"\xef\xbb\xbf \n\n", "nothing in it"),
        (bytes(range(256)) * 4, "binary data"),
        (b"Ana: hi\r\nBen: h\0i", "line 2 has a NUL byte"),
        ("Ана: Посылка опять потерялась.".encode("cp1251"), "rare encoding"),
        (b"%PDF-1.7\nAna: hi", "a PDF"),
        (rb"{\rtf1 Ana: hi}", "rich text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or locked Office file"),
        ("\n<!DOCTYPE html>\n<style>\ncolor: red;\nmargin: 0;", "HTML or XML"),
        ("[]", "no conversation in it"),
        (
            '{"utterances": [{"text": "a"}]}\n\n{"utterances": [',
            "line 3, column 17: not valid JSON",
        ),
        ('{"utterances": [{"text": "a"}]}\n\n{"id": 2}', 'line 3: "utterances" is missing'),
        ('{"a": ' * 100_000, "nested too deeply"),
        ('{"weather": "fine"}', "this JSON is in no format"),
        ("Just a paragraph of prose.", "not recognised"),
    ],
    ids=range(15),
)
def test_refusals_name_the_file(saved, content, message):
    path = saved(content)
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}: .*{re.escape(message)}"):
        list(read(path))


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.FILE_BYTES * 4)
    with pytest.raises(InputError, match="1,073,741,824 bytes is over the limit"):
        list(read(tmp_path / "huge"))


def test_a_folder_is_read_in_name_order_without_hidden_files(saved, tmp_path):
    for name in ("b.txt", "a/z.txt", ".git/config", ".DS_Store"):
        saved(f"Ana: {name}", name)
    assert [c.utterances[0].text for c in read(tmp_path)] == ["a/z.txt", "b.txt"]
