"""Rebuild threads from each message's id and the id that it replies to."""

from collections.abc import Sequence

from emoflow.core.errors import InputError, short_repr

_NO_PARENT = ("", "0", "-1", "-", "none", "null", "nan", "n/a", "na")


def thread_positions(links: Sequence[tuple[str, str, str]]) -> list[tuple[str, int]]:
    """The thread and the depth of each (place, id, parent id).

    Replies to one missing message are one thread, which is named after the first of them.
    """
    parents: dict[str, str] = {}
    ids = [id.removesuffix(".0") or place for place, id, _ in links]
    for id, (place, _, parent) in zip(ids, links, strict=True):
        if id in parents:
            raise InputError(
                f"{place}: the id {short_repr(id)} is on an earlier row too, so replies cannot be"
                " followed; make ids unique, or pass --conversation-column"
            )
        # A column of ids with blanks in it is saved as decimals by pandas.
        parents[id] = parent.removesuffix(".0")
    found: dict[str, tuple[str, int]] = {}
    for id in ids:
        # Walk up to a message that is placed already, or to the top, or once round a loop.
        path: dict[str, None] = {}
        above = id
        while above in parents and above not in found and above not in path:
            path[above] = None
            above = parents[above]
        if not path:
            continue
        start = (next(reversed(path)), -1)
        if above not in parents and above.lower() not in _NO_PARENT:
            found.setdefault(above, start)
        thread, depth = found.get(above, start)
        for steps, member in enumerate(reversed(path), 1):
            found[member] = (thread, depth + steps)
    return [found[id] for id in ids]
