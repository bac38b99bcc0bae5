"""A refiner's mends, put into a trace. Whatever else it wrote is thrown away."""

from collections.abc import Set as AbstractSet

from emoflow.chat.client import UnusableError
from emoflow.core.errors import short_list
from emoflow.reasoner.answer import parse_answer
from emoflow.reasoner.trace import SECTIONS, attributions, entries, sections


def spliced(reasoning: str, reply: str, flagged: AbstractSet[int]) -> str:
    """`reasoning` with the reply's entries and attributions for the flagged turns."""
    whole = parse_answer(reply)
    reply = whole.reasoning if whole else reply.rpartition("</think>")[2]
    old, new = sections(reasoning), sections(reply)
    if "turns" not in new:
        new = sections(f"## {SECTIONS['turns']}\n{reply}")
    mended = {id: body for id, body in entries(new["turns"]) if id in flagged}
    if missing := sorted(flagged - mended.keys()):
        raise UnusableError(f"it lacks the entries of {short_list([f'[{id}]' for id in missing])}")
    before = dict(entries(old["turns"]))
    lines = _lines(old["causes"], new.get("causes", ""), flagged)
    if all(body.split() == before[id].split() for id, body in mended.items()) and (
        set(lines) == set(_lines(old["causes"], "", flagged))
    ):
        raise UnusableError("it changed nothing in the flagged turns")
    parts = {
        "macro": old["macro"].strip(),
        "turns": "\n\n".join(f"[{id}]{body.rstrip()}" for id, body in (before | mended).items()),
        "causes": "\n".join(lines),
    }
    return "\n\n".join(f"## {SECTIONS[key]}\n{text}" for key, text in parts.items())


def _lines(old: str, new: str, flagged: AbstractSet[int]) -> list[str]:
    """A flagged emotion's new lines stand where its first old one stood."""
    given: dict[int | None, list[str]] = {}
    for line in new.splitlines():
        if _felt(line) in flagged:
            given.setdefault(_felt(line), []).append(line)
    lines = []
    for line in old.strip().splitlines():
        lines += given.get(_felt(line), [line])
        if _felt(line) in given:
            given[_felt(line)] = []
    return lines


def _felt(line: str) -> int | None:
    return next((found.emotion_id for found in attributions(line)), None)
