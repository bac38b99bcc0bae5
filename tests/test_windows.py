"""What differs on Windows, imitated on any system."""

import ast
import errno
import io
import sys
from pathlib import Path

import pytest

from emoflow.cli.main import main
from tests.paths import LABELLED, ROOT


def lines_without_an_encoding(source):
    """Where a text file is opened in the system's encoding, which on Windows is not UTF-8."""
    for call in ast.walk(ast.parse(source)):
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            continue
        given = [ast.unparse(argument) for argument in call.args]
        is_text = {
            "read_text": not given,
            "write_text": len(given) == 1,
            "open": given in ([], ["'r'"], ["'w'"], ["'a'"], ["'x'"]),
        }.get(call.func.attr)
        if is_text and all(keyword.arg != "encoding" for keyword in call.keywords):
            yield call.lineno


def test_the_source_names_the_encoding_of_every_text_file():
    sample = 'p.read_text()\np.open("rb")\np.open("w")\np.write_text(t, encoding="utf-8")'
    assert list(lines_without_an_encoding(sample)) == [1, 3]
    found = [
        f"{path}:{line}"
        for path in (ROOT / "src").rglob("*.py")
        for line in lines_without_an_encoding(path.read_bytes())
    ]
    assert found == []


@pytest.mark.usefixtures("cli")
def test_redirected_output_has_the_same_bytes_as_a_file(saved, tmp_path, monkeypatch):
    chat, out = saved("Zoë: 太好了 🎉\nAna: Yes!\nZoë: Thanks.\n"), tmp_path / "out.jsonl"
    redirected = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", redirected)
    assert main(["convert", str(chat)]) == main(["convert", str(chat), "-o", str(out)]) == 0
    assert "太好了".encode() in out.read_bytes()
    assert redirected.buffer.getvalue() == out.read_bytes()


def test_an_output_that_another_program_has_open_is_named_and_kept(cli, saved, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft))

    out = saved("earlier", "out.jsonl")
    monkeypatch.setattr(Path, "replace", refuse)
    result = cli("convert", LABELLED, "-o", out)
    assert result.status == 1
    assert f"{out}: Access is denied; if another program has this file open, close it" in result.err
    assert [(file, file.read_text()) for file in out.parent.iterdir()] == [(out, "earlier")]
