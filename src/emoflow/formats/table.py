"""The input formats, and reading a file or folder in whichever one it holds."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, at, shown
from emoflow.formats import ecf, reccon, records, semeval, transcript
from emoflow.formats.document import STDIN, Document


class Reader(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> Iterator[Conversation]: ...


# The first that recognises a file reads it, so the loosest comes last.
READERS: dict[str, Reader] = {
    "records": records,
    "semeval": semeval,
    "reccon": reccon,
    "ecf": ecf,
    "transcript": transcript,
}


def read(path: str | Path, *, format: str | None = None) -> Iterator[Conversation]:
    """The conversations in a file, in every file under a folder, or on standard input (`-`).

    The format is recognised from the content unless `format` names it. A conversation that comes
    with triplets is an Analysis.
    """
    for file in files(path):
        yield from read_document(Document.open(file), format)


def files(path: str | Path) -> list[str | Path]:
    """The path itself or, for a folder, the files under it that are not hidden, in name order."""
    if path == STDIN or not Path(path).is_dir():
        return [path]
    found = sorted(
        file
        for file in Path(path).rglob("*")
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not found:
        raise InputError(f"{path}: the folder holds no files; give one with conversations in it")
    return list(found)


def read_document(document: Document, format: str | None = None) -> Iterator[Conversation]:
    with at(document.name):
        format = format or _recognise(document)
        if format not in READERS:
            raise InputError(f"{shown(format)} is not a format; use one of {', '.join(READERS)}")
        seen = set()
        for found in READERS[format].read(document):
            conversation = found if found.source else replace(found, source=document.name)
            if (conversation.source, conversation.id) in seen:
                raise InputError(f"two conversations have the id {shown(found.id)}; change one")
            seen.add((conversation.source, conversation.id))
            yield conversation
        if not seen:
            raise InputError("there is no conversation in it; give a file that holds one")


def _recognise(document: Document) -> str:
    for name, reader in READERS.items():
        if reader.recognises(document):
            return name
    if document.is_json:
        raise InputError(
            "this JSON is not records, SemEval or RECCON-style; write each conversation as"
            ' {"utterances": [{"speaker": "Ana", "text": "…"}]}'
        )
    raise InputError(
        "the format was not recognised; write each turn as `Name: text`, or name the format"
        f" with --from ({', '.join(READERS)})"
    )
