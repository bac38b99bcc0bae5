"""Plain transcripts: `Name: text`, one turn a line. A file is one conversation."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from emoflow.core import limits
from emoflow.core.conversation import Conversation, Utterance, content_id
from emoflow.core.errors import InputError, at
from emoflow.formats.document import Document

log = logging.getLogger(__name__)

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp][Mm])?"
_TURN = re.compile(
    rf"""
    (?:[-*•>]\s{{1,3}}|\d{{1,5}}[.)]\s{{1,3}})?                 # a bullet or a number
    (?:[\[(]?(?P<before>{_CLOCK})[\])]?[\s-]{{1,4}})?           # [00:12] Ana:
    (?P<bold>\*\*|__)?
    (?P<name>[^\s:：\[(#<{{"“][^:：\t!?;"“]{{0,59}}?)
    (?(bold)(?:\*\*|__)?)
    (?:\s{{0,3}}[\[(](?P<after>{_CLOCK})[\])])?                 # Ana (00:12):
    \s{{0,3}}(?:：|:(?!//|\\|[()DP]$|[()]\s|(?<=\d:)\d))        # not a link, a smiley or a time
    (?(bold)(?:\*\*|__)?)
    """,
    re.VERBOSE,
)
_NO_SPEECH = re.compile(rf"\[[^\[\]]*\]|\(?{_CLOCK}\)?|[-=_*]{{3,}}")
_HEADINGS = frozenset(
    "agenda attendees channel date duration location meeting participants speakers started"
    " subject ticket time title topic transcript".split()
)
_PARTICLES = frozenset("al and bin da de del der di du el from la le of the van von".split())
_MAX_NAME_WORDS = 5
_FEW_LINES = 20
_DATED = re.compile(r"\W{0,3}\d{1,4}[-./]\d{1,2}[-./]\d{1,4}\W{1,3}\d{1,2}[:.]\d\d")


@dataclass
class _Turn:
    line: int
    speaker: str
    time: str | None
    lines: list[str]


def recognises(document: Document) -> bool:
    lines = [line for _, line in islice(document.lines(), _FEW_LINES)]
    # Captions and dated chat exports hold such lines too, among others that are not speech.
    other_kind = document.is_json or any(" --> " in line or _DATED.match(line) for line in lines)
    labels = (_TURN.match(line) for _, line in document.lines())
    return not other_kind and any(label and _is_short(label["name"]) for label in labels)


def read(document: Document) -> Iterator[Conversation]:
    turns, left_out = _turns(document)
    if not turns:
        raise InputError("no line names a speaker; write each turn as `Name: text`")
    spellings: dict[str, str] = {}
    utterances = []
    for id, turn in enumerate(turns, 1):
        with at(f"line {turn.line}"):
            utterances.append(
                Utterance(
                    id=id,
                    speaker=spellings.setdefault(turn.speaker.casefold(), turn.speaker),
                    text="\n".join(filter(None, turn.lines)),
                    meta={"time": turn.time} if turn.time else {},
                )
            )
    conversation = Conversation(id=content_id(utterances), utterances=tuple(utterances))
    if left_out:
        log.warning("%s: left out as not speech: %s", document.name, _listed(left_out))
    yield conversation


def _turns(document: Document) -> tuple[list[_Turn], list[int]]:
    """The turns, and the numbers of the lines that belong to none."""
    labels = (_TURN.match(line) for _, line in document.lines())
    uses = Counter(label["name"].casefold() for label in labels if label)
    mostly_lower_case = 2 * sum(
        label["name"][0].islower() for _, line in document.lines() if (label := _TURN.match(line))
    ) >= sum(uses.values())
    turns: list[_Turn] = []
    left_out, doubtful = [], []
    for number, line in document.lines():
        label = _TURN.match(line)
        name = label["name"] if label else ""
        recurs = uses[name.casefold()] > 1
        if not turns and not recurs and name.casefold() in _HEADINGS:
            left_out.append(number)
        elif label and _is_short(name) and (recurs or mostly_lower_case or _is_name(name)):
            time = label["before"] or label["after"]
            turns.append(_Turn(number, name, time, [line[label.end() :].strip()]))
            limits.check_limit(len(turns), limits.UTTERANCES, "turns")
        elif not turns or (_NO_SPEECH.fullmatch(line) and turns[-1].lines != [""]):
            left_out.append(number)
        else:
            turns[-1].lines.append(line)
            if label:
                doubtful.append(number)
    if doubtful:
        log.warning(
            "%s: read as part of the turn above, since what precedes the colon is not like a name:"
            " %s; capitalise it if it is one",
            document.name,
            _listed(doubtful),
        )
    return turns, left_out


def _is_short(name: str) -> bool:
    return len(name.split()) <= _MAX_NAME_WORDS


def _is_name(label: str) -> bool:
    """`Ana`, `ana`, `Dr. van Dijk` and `Lee (support)` are; `One thing first` is not."""
    words = label.partition("(")[0].split()
    return len(words) == 1 or not any(w[0].islower() and w not in _PARTICLES for w in words)


def _listed(numbers: list[int]) -> str:
    first = ", ".join(map(str, numbers[:5]))
    more = f" and {len(numbers) - 5:,} more" if numbers[5:] else ""
    return f"line{'s' * (len(numbers) > 1)} {first}{more}"
