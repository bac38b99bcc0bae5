"""Where results go: standard output, or a file that appears whole or not at all."""

import filecmp
import logging
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.reviews import count_lost_reviews
from emoflow.pipeline.writers import WRITERS
from emoflow.storage import backup_path, file_lock, replacing, text_file

log = logging.getLogger(__name__)

_STDOUT = (Path("-"), Path("/dev/stdout"))
_NEVER_WRITTEN = ("tsv", "xls", "pdf", "docx", "parquet", "zip")


def format_by_ending(
    path: Path | None, writable: Collection[str], *, json_means: str = "semeval"
) -> str | None:
    """None where the ending says nothing about a format."""
    formats = {f".{name}": name for name in _NEVER_WRITTEN}
    formats |= {ending: name for name, writer in WRITERS.items() for ending in writer.endings}
    formats[".json"] = json_means
    format = formats.get(path.suffix.lower()) if path else None
    if format and format not in writable:
        raise UsageError(f"{path}: this command does not write {format}; see its --help")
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
            raise UsageError(f"{output} is also among the inputs; write to another path")


def is_file(path: Path | None) -> bool:
    """Whether it is a file or will be one, and not a stream or a device."""
    return path is not None and path not in _STDOUT and (path.is_file() or not path.exists())


def check_fits_stream(format: str, out: TextIO) -> None:
    if WRITERS[format].is_binary and out.isatty():
        raise UsageError("a workbook cannot go to the terminal; name a file with -o")


@contextmanager
def open_output(path: Path | None, *, is_complete: bool = True) -> Iterator[TextIO]:
    """If the new file lacks results, or reviews that the old one had, the old one is kept too."""
    if path is None or path in _STDOUT:
        yield sys.stdout
        return
    with file_lock(path) if path.is_file() else nullcontext(), replacing(path) as draft:
        with text_file(draft) as out:
            yield out
        is_changed = path.is_file() and not filecmp.cmp(draft, path, shallow=False)
        if is_changed and (reason := reason_for_backup(path, draft, is_complete=is_complete)):
            backup = shutil.copy2(path, backup_path(path))
            log.warning("%s, so the earlier %s is kept as %s", reason, path, backup)


def reason_for_backup(old: Path, new: Path, *, is_complete: bool) -> str | None:
    """Why the old output must be kept beside the new one, if it must."""
    if lost := count_lost_reviews(old, new):
        return f"the new output lacks reviewed conversations ({lost:,})"
    return None if is_complete else "this run lacks some results"
