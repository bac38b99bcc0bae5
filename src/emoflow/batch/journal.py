"""The results that a run has finished, saved beside its output until the output is written.

A result is found by a digest of its conversation and the model, and depends on nothing else. So a
resumed run gives what an unbroken one would, even where the input changed in between.
"""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.core.failure import Failure, Result, as_result
from emoflow.core.record import from_record, to_record
from emoflow.models.names import without_precision
from emoflow.scratch import DiskList

log = logging.getLogger(__name__)

VERSION = 2
"""Version 1 has the same table, but its runs had another default model and other model names."""
_DEFAULT_MODEL_IN_V1 = "base-en"
# Version 1 put emoflow's version into each digest. It stays fixed, so an upgrade loses no work.
_DIGEST_PREFIX = "0.1.0"

Analyze = Callable[[Iterable[Conversation], int], Iterable[Result]]
"""It takes the remaining conversations and their number, and yields their results in order."""


class Journal:
    def __init__(self, output: Path, *, resume: bool) -> None:
        # Hidden, so that it is not taken for input where the output lies in an input's folder.
        target = output.resolve()
        self.path = target.with_name(f".{target.name}.resume")
        self._resume = resume
        if resume and not self.path.exists():
            log.info("no stopped run was found for %s, so this one starts at the beginning", output)
        try:
            self.path.touch(0o600)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(output)) from None
        self._file = sqlite3.connect(self.path, timeout=0, isolation_level=None)
        try:
            self._lock_and_open()
        except BaseException:
            self._file.close()
            raise

    def _lock_and_open(self) -> None:
        try:
            self._file.executescript(
                "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL"
            )
            (version,) = self._file.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise InputError(f"{self.path} is from a later emoflow; upgrade, or delete it")
            self._version: int = version or VERSION
            self._file.executescript(
                f"PRAGMA user_version={self._version};"
                "CREATE TABLE IF NOT EXISTS records (digest UNIQUE, is_final, record)"
            )
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"{self.path} is in use by another run to the same output; end that first"
                ) from None
            raise InputError(f"{self.path} cannot be opened ({error}); delete it") from None

    @cached_property
    def _rows(self) -> sqlite3.Connection:
        """A stopped run's results are deleted only on first use, so a wrong call loses none."""
        if self._resume:
            return self._file
        if self._file.execute("DELETE FROM records").rowcount:
            log.warning("starting anew; --resume would have gone on from the run that was stopped")
        self._file.execute(f"PRAGMA user_version={VERSION}")
        return self._file

    def results(
        self, conversations: DiskList[Conversation], model: str, analyze: Analyze
    ) -> Iterator[Result]:
        """Analyse all that remains before returning. Earlier failures are tried again."""
        if self._resume and self._version == 1:
            model = without_precision(model)
            self._check_same_model(model)
        digests = DiskList(_digest(model, _input_json(c)) for c in conversations)
        remaining = DiskList(n for n, digest in enumerate(digests) if not self._has(digest))
        if len(remaining) < len(digests):
            log.info("resuming: %d of %d are done", len(digests) - len(remaining), len(digests))
        results = (
            analyze((conversations[n] for n in remaining), len(remaining)) if remaining else ()
        )
        for result, position in zip(results, remaining, strict=True):
            self._put(digests[position], result)
        return (as_result(self._get(digest)) for digest in digests)

    def _check_same_model(self, model: str) -> None:
        """After an upgrade, the same command may load another model, and would redo all work."""
        query = "SELECT DISTINCT json_extract(record, '$.model') FROM records WHERE is_final"
        earlier = sorted({without_precision(name) for (name,) in self._file.execute(query) if name})
        if not earlier or model in earlier:
            return
        default = _DEFAULT_MODEL_IN_V1
        if any(name.startswith(f"{default}@") for name in earlier):
            fix = f"--model {default}"
        else:
            fix = f"its --model (for an LLM, also --spans {default}, the default at that time)"
        raise InputError(
            f"{self.path} is from an earlier emoflow and holds results of {', '.join(earlier)},"
            f" but this run uses {model}; to go on, repeat that run's flags with {fix},"
            " or leave out --resume to start anew"
        )

    def transcript(
        self, fingerprint: str, transcribe: Callable[[], Conversation | None]
    ) -> Conversation | None:
        digest = _digest(fingerprint)
        if not self._has(digest):
            if (found := transcribe()) is None:
                return None
            self._put(digest, found)
        return self._get(digest)

    def _has(self, digest: bytes) -> bool:
        query = "SELECT 1 FROM records WHERE digest=? AND is_final"
        return self._rows.execute(query, (digest,)).fetchone() is not None

    def _get(self, digest: bytes) -> Conversation:
        query = "SELECT record FROM records WHERE digest=?"
        return from_record(json.loads(self._rows.execute(query, (digest,)).fetchone()[0]))

    def _put(self, digest: bytes, found: Conversation) -> None:
        row = (digest, not isinstance(found, Failure), json.dumps(to_record(found)))
        self._rows.execute("REPLACE INTO records VALUES (?, ?, ?)", row)

    def close(self, *, is_finished: bool) -> None:
        with closing(self._file):
            is_empty = self._file.execute("SELECT 1 FROM records LIMIT 1").fetchone() is None
        if is_finished or is_empty:
            self.path.unlink()
        elif "_rows" in vars(self):
            log.info("the work so far is kept in %s; add --resume to go on", self.path)


@contextmanager
def open_journal(output: Path, *, resume: bool) -> Iterator[Journal]:
    """The journal is removed if the block succeeds."""
    journal, is_finished = Journal(output, resume=resume), False
    try:
        yield journal
        is_finished = True
    finally:
        journal.close(is_finished=is_finished)


def _input_json(conversation: Conversation) -> str:
    """The record as version 0.1.0 wrote it, so that its journals still match their input."""
    record = to_record(conversation)
    for key in {"triage", "moments"} - conversation.extra.keys():
        record.pop(key, None)
    return json.dumps(record)


def _digest(*parts: str) -> bytes:
    return hashlib.sha256(json.dumps([_DIGEST_PREFIX, *parts]).encode()).digest()
