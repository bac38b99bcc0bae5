"""How much of the personal data in real text does `summarize --redact` mask?

Usage: redaction.py [--misses]

An item counts as masked only if all its letters and digits are. No emotion model is used.
`--misses` prints each item that is left.
"""

import random
import re
import sys
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from tweets import threads

import emoflow
from emoflow.datasets.open_sets import OPEN_SETS
from emoflow.summary.redaction import MASK, Redactor

THREADS, MEETING_TURNS = 240, 260
LABELS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
WORD = re.compile(r"[A-Za-z]{3,}")
HANDLE_OR_LINK = re.compile(r"@\w+|https?:\S+")

Turn = tuple[str, int]
"""A conversation's id, and a turn's."""


def report(
    title: str,
    conversations: Mapping[str, emoflow.Conversation],
    labels: Mapping[str, str],
    sample: Sequence[Turn],
) -> None:
    redactor = Redactor([name for c in conversations.values() for name in c.speakers if name])

    @cache
    def masked(turn: Turn) -> str:
        conversation = conversations[turn[0]]
        known_names = redactor.known_names(conversation)
        return redactor.mask_turn(conversation.utterance(turn[1]), known_names)

    def original(turn: Turn) -> str:
        return conversations[turn[0]].utterance(turn[1]).text

    print(title)
    labelled = set()
    for kind, places in labels.items():
        items = list(map(parse_place, places.split()))
        misses = [(t, span) for t, span in items if any(map(str.isalnum, span.of(masked(t))))]
        found = len(items) - len(misses)
        print(f"  {kind}: {found} of {len(items)} masked ({found / len(items):.0%})", flush=True)
        if "--misses" in sys.argv:
            print("   ", [span.of(original(turn)) for turn, span in misses])
        labelled |= {(turn, position) for turn, span in items for position in range(*span)}
    is_masked = [
        MASK in masked(turn)[word.start() : word.end()]
        for turn in sample
        for word in WORD.finditer(HANDLE_OR_LINK.sub(lambda m: " " * len(m[0]), original(turn)))
        if (turn, word.start()) not in labelled
    ]
    share = sum(is_masked) / len(is_masked)
    print(f"  other words masked: {sum(is_masked)} of {len(is_masked):,} ({share:.1%})")


def parse_place(place: str) -> tuple[Turn, emoflow.Span]:
    id, turn, start, end = place.split(":")
    return (id, int(turn)), emoflow.Span(int(start), int(end))


def meeting_sample(meetings: Mapping[str, emoflow.Conversation]) -> list[Turn]:
    """Short turns with a capital inside a sentence, since few other turns have a name."""
    turns = [
        (id, turn.id)
        for id, meeting in meetings.items()
        for turn in meeting.utterances
        if 30 < len(turn.text) < 170 and re.search(r"[a-z,] [A-Z][a-z]{2,}", turn.text)
    ]
    return random.Random(0).sample(turns, MEETING_TURNS)


def meetings_by_id(
    meetings: Iterable[emoflow.Conversation], rewrite: Callable[[str], str]
) -> dict[str, emoflow.Conversation]:
    return {
        meeting.id.removeprefix("qmsum-"): replace(
            meeting, utterances=tuple(replace(u, text=rewrite(u.text)) for u in meeting.utterances)
        )
        for meeting in meetings
    }


def main() -> None:
    tweets = {thread.id: thread for thread in threads()}
    chosen = random.Random(0).sample(list(tweets.values()), THREADS)
    turns = [(thread.id, turn.id) for thread in chosen for turn in thread.utterances]
    report("twitter-care", tweets, LABELS["tweets"], turns)

    parts = list(OPEN_SETS["qmsum"]())
    meetings = meetings_by_id(parts, str)
    turns = meeting_sample(meetings)
    report("qmsum", meetings, LABELS["meetings"], turns)
    report("qmsum in lower case", meetings_by_id(parts, str.lower), LABELS["meetings"], turns)


if __name__ == "__main__":
    main()
