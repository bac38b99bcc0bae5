"""Putting a run's output in place. One that lacks something never costs the user an earlier one."""

import filecmp
import logging
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, count, groupby
from pathlib import Path

from emoflow.core.errors import InputError
from emoflow.core.failure import Result
from emoflow.formats import records
from emoflow.storage import draft_beside, flush, replacing, text_file

log = logging.getLogger(__name__)

SHARD_RECORDS = 10_000
_SHARD = re.compile(r"part-[0-9]+\.jsonl")


@contextmanager
def file(path: Path, *, is_complete: bool) -> Iterator[Path]:
    """A path to write to, which then takes the place of `path`."""
    with replacing(path) as draft:
        yield draft
        if not is_complete and path.is_file() and not filecmp.cmp(draft, path, shallow=False):
            _tell(path, shutil.copy2(path, _spare_name(path)))


def check_shard_folder(folder: Path) -> None:
    """It will be replaced whole."""
    if folder.exists() and not (
        folder.is_dir() and all(_SHARD.fullmatch(entry.name) for entry in folder.iterdir())
    ):
        raise InputError(f"{folder} holds more than an earlier run's shards; name a new folder")


def write_shards(results: Iterable[Result], folder: Path, *, is_complete: bool) -> None:
    """Records, in files whose names' order is theirs."""
    target = folder.resolve()
    draft = draft_beside(target)
    draft.mkdir()
    try:
        for number, own in groupby(enumerate(results), key=lambda pair: pair[0] // SHARD_RECORDS):
            with text_file(shard := draft / f"part-{number:05}.jsonl") as out:
                records.write((result for _, result in own), out)
            flush(shard)
        check_shard_folder(folder)
        earlier = target.rename(_spare_name(target)) if target.exists() else None
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if earlier and (is_complete or not any(earlier.iterdir())):
        shutil.rmtree(earlier)
    elif earlier:
        _tell(folder, earlier)


def _spare_name(path: Path) -> Path:
    marks = chain([""], (f"-{number}" for number in count(2)))
    names = (path.with_name(f"{path.stem}.previous{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not name.exists())


def _tell(path: Path, spare: Path | str) -> None:
    log.warning("this run lacks some results, so the earlier %s is kept as %s", path, spare)
