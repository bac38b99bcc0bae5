"""How well the triage score finds the conversations in which a customer is upset twice or more.

Usage: triage.py valid|maia [MODEL]. Choose the score's form on `valid`, the talk corpus's valid
split. MAIA is used only for reporting.
"""

import random
import sys
from collections.abc import Callable, Iterator

import maia
from sklearn.metrics import average_precision_score

import emoflow
from emoflow.core.emotions import NEGATIVE
from emoflow.core.metrics import interval
from emoflow.core.triage import counted_turns

RESAMPLES = 1000
Cases = Iterator[tuple[emoflow.Conversation, int]]
"""Each conversation with its number of upset turns."""


def upsets(analysis: emoflow.Analysis) -> list[float]:
    return [turn.upset for turn in counted_turns(analysis.utterances)]


RANKINGS: dict[str, Callable[[emoflow.Analysis], float]] = {
    "triage score": lambda analysis: analysis.triage.score,
    "sum of upset": lambda analysis: sum(upsets(analysis)),
    "highest upset": lambda analysis: max(upsets(analysis), default=0),
    "length": lambda analysis: len(analysis.utterances),
}


def valid_cases() -> Cases:
    for gold in emoflow.read("talk:valid"):
        yield gold, sum(turn.emotion in NEGATIVE for turn in counted_turns(gold.utterances))


def maia_cases() -> Cases:
    for conversation, labels in maia.labelled_chats():
        yield conversation, sum(not maia.UPSET.isdisjoint(each) for each in labels)


def average_precision(pairs: list[tuple[bool, float]]) -> float:
    return 100 * average_precision_score(*zip(*pairs, strict=True))


def main(data: str, name: str = "talk-en") -> None:
    cases = list({"valid": valid_cases, "maia": maia_cases}[data]())
    model = emoflow.load(name, device="cpu")
    analyses = list(model.analyze(conversation for conversation, _ in cases))
    is_wanted = [upset_turns >= 2 for _, upset_turns in cases]
    print(f"{model.name}: {len(cases)} conversations, {sum(is_wanted)} upset twice or more")
    for title, ranking in RANKINGS.items():
        pairs = list(zip(is_wanted, map(ranking, analyses), strict=True))
        draw = random.Random(0).choices
        low, high = interval(
            [average_precision(draw(pairs, k=len(pairs))) for _ in range(RESAMPLES)]
        )
        print(f"{title:14} {average_precision(pairs):.1f} (95% interval {low:.1f} to {high:.1f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
