"""Where a command's results go, and in which format."""

import argparse
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from emoflow.batch import outputs
from emoflow.cli.errors import WrongCallError
from emoflow.storage import text_file

_STDOUT = (Path("-"), Path("/dev/stdout"))
# Other endings say nothing of a format. These do, whether or not emoflow can write it.
_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "semeval", ".htm": "html"} | {
    f".{name}": name for name in "csv xlsx html tsv xls pdf docx parquet zip".split()
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output"
    )


def format_by_ending(path: Path | None, writable: Collection[str]) -> str | None:
    format = _FORMATS.get(path.suffix.lower()) if path else None
    if format and format not in writable:
        raise WrongCallError(f"{path}: this command does not write {format}; see its --help")
    return format


def check_not_an_input(output: Path | None, inputs: Iterable[str]) -> None:
    """Writing over an input would lose it."""
    if not output or not (output.is_file() or output.is_dir()):
        return
    for given in map(Path, inputs):
        if given.exists() and (
            output.samefile(given)
            or given.resolve() in output.resolve().parents
            or output.resolve() in given.resolve().parents
        ):
            raise WrongCallError(f"{output} is also among the inputs; write to another path")


def is_file(path: Path | None) -> bool:
    """Whether it is a file or is to be one, and no stream or device."""
    return path is not None and path not in _STDOUT and (path.is_file() or not path.exists())


@contextmanager
def opened(path: Path | None, *, is_complete: bool = True) -> Iterator[TextIO]:
    """Standard output, or a file that appears whole or not at all."""
    if path is None or path in _STDOUT:
        yield sys.stdout
        return
    with outputs.file(path, is_complete=is_complete) as draft, text_file(draft) as out:
        yield out
