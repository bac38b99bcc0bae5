"""Collections that may be too large for memory.

Above 2 MB, SQLite moves each to a temporary file with no name. No other program can open that file,
and a crash does not leave it behind.
"""

import hashlib
import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from emoflow.core.errors import InputError

T = TypeVar("T")


class DiskList(Sequence[T]):
    """A list that only grows, whose items may each belong to a numbered group."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._rows = _database(self, "items (position INTEGER PRIMARY KEY, group_id, item)")
        self._size = 0
        for item in items:
            self.append(item)

    def append(self, item: T, group: int = 0) -> None:
        try:
            packed = pickle.dumps(item)
        except RecursionError:
            raise InputError("a value is nested too deeply; simplify it") from None
        self._rows.execute("INSERT INTO items VALUES (?, ?, ?)", (self._size, group, packed))
        self._size += 1

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, position: int) -> T:  # type: ignore[override]
        for (packed,) in self._rows.execute("SELECT item FROM items WHERE position=?", (position,)):
            item: T = pickle.loads(packed)
            return item
        raise IndexError(position)

    def __iter__(self) -> Iterator[T]:
        for (packed,) in self._rows.execute("SELECT item FROM items ORDER BY position"):
            yield pickle.loads(packed)

    def groups(self) -> Iterator[list[T]]:
        """The groups, sorted by number. Items keep the order in which they were added."""
        self._rows.execute("CREATE INDEX IF NOT EXISTS by_group ON items (group_id)")
        rows = self._rows.execute("SELECT group_id, item FROM items ORDER BY group_id, position")
        for _, group in groupby(rows, key=lambda row: row[0]):
            yield [pickle.loads(packed) for _, packed in group]


class DiskCounter:
    """Which keys have been seen, in what order and how often."""

    def __init__(self) -> None:
        self._rows = _database(self, "keys (digest UNIQUE, copies)")

    def add(self, *key: str | None) -> tuple[int, int]:
        """Return the key's rank by first appearance, and how often it has now been added."""
        digest = hashlib.sha256(ascii(key).encode()).digest()[:16]
        self._rows.execute(
            "INSERT INTO keys VALUES (?, 1) ON CONFLICT (digest) DO UPDATE SET copies = copies + 1",
            (digest,),
        )
        rank, copies = self._rows.execute(
            "SELECT rowid, copies FROM keys WHERE digest=?", (digest,)
        ).fetchone()
        return rank, copies


def _database(owner: object, table: str) -> sqlite3.Connection:
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close)
    database.executescript(f"PRAGMA journal_mode=OFF; CREATE TABLE {table}")
    return database
