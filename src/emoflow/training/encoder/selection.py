"""Scoring a network on the valid split, and choosing its thresholds there."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS
from emoflow.core.metrics import per_label, scores
from emoflow.encoder.manifest import Thresholds
from emoflow.encoder.model import EncoderModel

THRESHOLDS = tuple(step / 50 for step in range(5, 31))
_NEIGHBOURS = 2
# An emotion's F1 over fewer gold triplets than this is mostly chance.
_FEWEST_FOR_A_FACTOR = 20


def choose_thresholds(
    model: EncoderModel, gold: Sequence[Analysis]
) -> tuple[Thresholds, dict[str, float]]:
    """The threshold with the best 6 Avg, under the model's factors, and the scores it gives."""
    thresholds, counts = _best(model, gold)
    # The utterances' own labels were decided at the loosest threshold, so their score is not kept.
    kept = {name: round(value, 2) for name, value in scores(counts).items() if name != "emotion_f1"}
    return thresholds, kept


def with_factors(model: EncoderModel, gold: Sequence[Analysis]) -> EncoderModel:
    """The model with a lower bar for the emotions that it finds hard.

    With calibrated confidences, the threshold with the greatest expected F1 is in proportion to
    that F1. Each factor goes half of that way, since the valid split measures F1 roughly.
    """
    thresholds, counts = _best(model, gold)
    overall = scores(counts)["weighted_f1_6"]
    factors = {
        emotion: round((1 + own["f1"] / overall) / 2, 2)
        for emotion, own in per_label(counts, "triplet", EMOTIONS).items()
        if overall and own["gold"] >= _FEWEST_FOR_A_FACTOR
    }
    return replace(model, thresholds=Thresholds(thresholds.triplet, factors))


def _best(model: EncoderModel, gold: Sequence[Analysis]) -> tuple[Thresholds, Counts]:
    """A small valid split makes a jagged curve, so each point is averaged with its neighbours."""
    tried = [Thresholds(threshold, model.thresholds.factors) for threshold in THRESHOLDS]
    loose = list(replace(model, thresholds=tried[0]).analyze(gold))
    answers = [Answer.of(analysis) for analysis in gold]
    counts = [
        total(
            count(found.speakers, expected, _above(found, thresholds))
            for expected, found in zip(answers, loose, strict=True)
        )
        for thresholds in tried
    ]
    curve = [scores(point)["weighted_f1_6"] for point in counts]
    best = max(
        range(len(curve)),
        key=lambda index: fmean(curve[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]),
    )
    return tried[best], counts[best]


def _above(analysis: Analysis, thresholds: Thresholds) -> Answer:
    kept = (t for t in analysis.triplets if (t.confidence or 0) >= thresholds.of(t.emotion))
    return Answer.of(replace(analysis, triplets=tuple(kept)))
