"""A folder of JSON Lines files, as the output of a run on Ray."""

import logging
import re
import shutil
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from emoflow.core.errors import InputError
from emoflow.core.failure import Result
from emoflow.formats import records
from emoflow.pipeline.destinations import reason_for_backup
from emoflow.storage import backup_path, drafting, flush, text_file

log = logging.getLogger(__name__)

SHARD_RECORDS = 10_000
_SHARD = re.compile(r"part-[0-9]+\.jsonl")


def check_shard_folder(folder: Path) -> None:
    """The whole folder will be replaced, so it may hold nothing but shards."""
    if folder.exists() and not (
        folder.is_dir() and all(_SHARD.fullmatch(entry.name) for entry in folder.iterdir())
    ):
        raise InputError(f"{folder} holds more than an earlier run's shards; name a new folder")


def write_shards(results: Iterable[Result], folder: Path, *, is_complete: bool) -> None:
    """The files' names sort in the order of the results."""
    target = folder.resolve()
    with drafting(target) as draft:
        draft.mkdir()
        by_shard = groupby(enumerate(results), key=lambda pair: pair[0] // SHARD_RECORDS)
        for number, numbered_results in by_shard:
            with text_file(shard := draft / f"part-{number:05}.jsonl") as out:
                records.write((result for _, result in numbered_results), out)
            flush(shard)
        check_shard_folder(folder)
        reason = reason_for_backup(target, draft, is_complete=is_complete)
        earlier = target.rename(backup_path(target)) if target.exists() else None
        draft.rename(target)
    if earlier and (not reason or not any(earlier.iterdir())):
        shutil.rmtree(earlier)
    elif earlier:
        log.warning("%s, so the earlier %s is kept as %s", reason, folder, earlier)
