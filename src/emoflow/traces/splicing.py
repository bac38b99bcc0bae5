"""Put the refiner's corrections into a trace. Anything else that it wrote is ignored."""

from collections.abc import Set as AbstractSet

from emoflow.chat.client import UnusableError
from emoflow.core.errors import short_list
from emoflow.reasoner.answer import parse_answer
from emoflow.reasoner.trace import SECTIONS, attributions, entries, sections


def splice_corrections(reasoning: str, reply: str, flagged: AbstractSet[int]) -> str:
    """`reasoning`, with the flagged turns' entries and attributions taken from `reply`."""
    parsed = parse_answer(reply)
    reply = parsed.reasoning if parsed else reply.rpartition("</think>")[2]
    old, new = sections(reasoning), sections(reply)
    if "turns" not in new:
        new = sections(f"## {SECTIONS['turns']}\n{reply}")
    corrected = {id: body for id, body in entries(new["turns"]) if id in flagged}
    if missing := sorted(flagged - corrected.keys()):
        raise UnusableError(f"it lacks the entries of {short_list([f'[{id}]' for id in missing])}")
    old_entries = dict(entries(old["turns"]))
    lines = _merge_attribution_lines(old["causes"], new.get("causes", ""), flagged)
    if all(body.split() == old_entries[id].split() for id, body in corrected.items()) and (
        set(lines) == set(_merge_attribution_lines(old["causes"], "", flagged))
    ):
        raise UnusableError("it changed nothing in the flagged turns")
    parts = {
        "macro": old["macro"].strip(),
        "turns": "\n\n".join(
            f"[{id}]{body.rstrip()}" for id, body in (old_entries | corrected).items()
        ),
        "causes": "\n".join(lines),
    }
    return "\n\n".join(f"## {SECTIONS[key]}\n{text}" for key, text in parts.items())


def _merge_attribution_lines(old: str, new: str, flagged: AbstractSet[int]) -> list[str]:
    """The new lines for a flagged turn replace its old lines, at the position of the first."""
    new_lines: dict[int | None, list[str]] = {}
    for line in new.splitlines():
        if _emotion_id(line) in flagged:
            new_lines.setdefault(_emotion_id(line), []).append(line)
    lines = []
    for line in old.strip().splitlines():
        lines += new_lines.get(_emotion_id(line), [line])
        if _emotion_id(line) in new_lines:
            new_lines[_emotion_id(line)] = []
    return lines


def _emotion_id(line: str) -> int | None:
    return next((attribution.emotion_id for attribution in attributions(line)), None)
