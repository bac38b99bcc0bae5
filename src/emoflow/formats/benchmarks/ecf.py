"""ECF's original format: `id count`, a line of `(emotion,cause)` pairs, and a line per turn."""

import re
from collections.abc import Iterator

from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import NEUTRAL, parse_label
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.document import Document, numbered_lines
from emoflow.formats.times import parse_offset_seconds

_HEADER = re.compile(r"(\S+)\s+(\d{1,9})")
_START = re.compile(r"\s*+\S++ ++\d++ *+\n\s*+(\([\d,() ]*+\n\s*+)?1 \| ")
_PAIR = re.compile(r"\( *(\d{1,9}) *, *(\d{1,9}) *\)")
_TURN = re.compile(r"(\d{1,9}) \| ([^|]*) \| ([^|]*) \| (.*)")
_TIMES = re.compile(r"([\d:.]{7,16}) - ([\d:.]{7,16})$")


def recognises(document: Document) -> bool:
    return _START.match(document.text) is not None


def read(document: Document) -> Iterator[Conversation]:
    blocks: list[list[tuple[int, str]]] = []
    # A benchmark's text is scored as it was published, so it is not repaired.
    for number, line in numbered_lines(document.text.split("\n")):
        if _HEADER.fullmatch(line):
            blocks.append([])
        elif not blocks:
            raise InputError(f"line {number}: start with a conversation's id and number of turns")
        blocks[-1].append((number, line))
    for (number, header), *body in blocks:
        id, count = header.split()
        pairs = body.pop(0)[1] if body and body[0][1].startswith("(") else ""
        utterances = tuple(_utterance(*line) for line in body)
        with error_context(f"line {number}, conversation {short_repr(id)}"):
            if len(utterances) != int(count):
                raise InputError(f"it has {len(utterances)} turns, not {count}; correct the count")
            yield _analysis(Conversation(id=id, utterances=utterances), pairs)


def _analysis(conversation: Conversation, pairs: str) -> Analysis:
    if _PAIR.sub("", pairs).strip(", "):
        raise InputError(f"its pairs are {short_repr(pairs)}; write them as (3,1),(3,3)")
    triplets = tuple(
        Triplet(
            emotion_id=int(emotion_id),
            cause_id=int(cause),
            emotion=conversation.utterance(int(emotion_id)).emotion or NEUTRAL,
        )
        for emotion_id, cause in _PAIR.findall(pairs)
    )
    return Analysis(id=conversation.id, utterances=conversation.utterances, triplets=triplets)


def _utterance(number: int, line: str) -> Utterance:
    with error_context(f"line {number}"):
        turn = _TURN.fullmatch(line)
        if turn is None:
            raise InputError("not a turn; write it as `1 | speaker | emotion | text | clip`")
        text, bar, clip = (part.strip() for part in turn[4].rpartition("|"))
        if not bar:
            text, clip = clip, ""
        times = _TIMES.search(clip)
        return Utterance(
            id=int(turn[1]),
            speaker=turn[2].strip() or None,
            emotion=parse_label(turn[3]),
            text=text,
            start_s=parse_offset_seconds(times[1]) if times else None,
            end_s=parse_offset_seconds(times[2]) if times else None,
            meta={"clip": clip} if clip else {},
        )
