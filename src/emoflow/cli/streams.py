"""The inputs and the output that `analyze` and `convert` share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from emoflow.core.conversation import Conversation
from emoflow.core.errors import EmoflowError, InputError, shown
from emoflow.datasets import splits
from emoflow.formats import table
from emoflow.formats.document import STDIN
from emoflow.storage import replacing

# Writing anything else under these endings would make a file that no program opens.
_UNWRITTEN = (".csv", ".tsv", ".xlsx", ".html", ".htm", ".pdf", ".docx", ".parquet", ".zip")


class WrongCallError(EmoflowError):
    """The arguments ask for something that cannot be done."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a file, a folder, - for standard input, or a benchmark split such as ecf:test",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output"
    )
    parser.add_argument(
        "--from",
        dest="input_format",
        choices=table.READERS,
        help="the input's format (default: recognised from its content)",
    )


def ending(arguments: argparse.Namespace) -> str:
    """The output's ending, which must be one that emoflow can write."""
    suffix: str = arguments.output.suffix.lower() if arguments.output else ""
    if suffix in _UNWRITTEN:
        raise WrongCallError(f"{arguments.output}: emoflow does not write {suffix}; use .jsonl")
    return suffix


def read_inputs(arguments: argparse.Namespace) -> list[Conversation]:
    """All the input, so that a fault anywhere in it is found before any work is done."""
    output = arguments.output
    if output and output.is_file():
        files = (file for name in arguments.inputs if name != STDIN for file in table.files(name))
        if any(Path(file).exists() and output.samefile(file) for file in files):
            raise WrongCallError(f"{output} is also an input; write to another path")
    conversations: dict[tuple[str | None, str], Conversation] = {}
    for name in arguments.inputs:
        for found in splits.load(name, arguments.input_format):
            if conversations.setdefault((found.source, found.id), found) is not found:
                raise InputError(
                    f"{name}: conversation {shown(found.id)} of {found.source} was already read;"
                    " give each one once"
                )
    return list(conversations.values())


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None or path in (Path("-"), Path("/dev/stdout")):
        yield sys.stdout
        return
    # Half of an emoji cannot be written as UTF-8; its backslash form is also its JSON form.
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as out,
    ):
        yield out
