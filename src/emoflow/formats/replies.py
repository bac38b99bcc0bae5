"""Follow the links from replies to their parents. The links may be broken, or form a loop."""

from collections.abc import Container, Hashable, Mapping
from typing import TypeVar

Id = TypeVar("Id", bound=Hashable)


def path_to(last: Id | None, parents: Mapping[Id, Id | None], done: Container[Id] = ()) -> list[Id]:
    """The messages from the top of the thread down to `last`.

    `parents` has a key for every message. The path starts below any message that is in `done`.
    """
    path: dict[Id, None] = {}
    while last is not None and last in parents and last not in path and last not in done:
        path[last] = None
        last = parents[last]
    return list(reversed(path))
