"""Scoring a network on the valid split, and choosing its threshold there."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.counts import count, total
from emoflow.core.metrics import scores
from emoflow.encoder.model import EncoderModel

THRESHOLDS = tuple(step / 50 for step in range(5, 31))
_NEIGHBOURS = 2


def choose_threshold(
    model: EncoderModel, gold: Sequence[Analysis]
) -> tuple[float, dict[str, float]]:
    """The threshold with the best 6 Avg, and the triplet and flow scores that it gives.

    A small valid split makes a jagged curve, so each point is averaged with its neighbours.
    """
    loose = list(replace(model, threshold=THRESHOLDS[0]).analyze(gold))
    answers = [Answer.of(analysis) for analysis in gold]
    curve = [
        scores(
            total(
                count(found.speakers, expected, _above(found, threshold))
                for expected, found in zip(answers, loose, strict=True)
            )
        )
        for threshold in THRESHOLDS
    ]

    def smoothed(index: int) -> float:
        near = curve[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        return fmean(point["weighted_f1_6"] for point in near)

    best = max(range(len(curve)), key=smoothed)
    # The utterances' own labels were decided at the loosest threshold, so their score is not kept.
    kept = {name: round(value, 2) for name, value in curve[best].items() if name != "emotion_f1"}
    return THRESHOLDS[best], kept


def _above(analysis: Analysis, threshold: float) -> Answer:
    triplets = tuple(t for t in analysis.triplets if (t.confidence or 0) >= threshold)
    return Answer.of(replace(analysis, triplets=triplets))
