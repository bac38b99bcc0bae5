"""Scoring a network on the valid split, and choosing its thresholds there."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis, Label
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS, NEUTRAL
from emoflow.core.metrics import per_label, scores, turn_scores
from emoflow.encoder.manifest import Thresholds
from emoflow.encoder.model import EncoderModel
from emoflow.evaluation.scoring import rounded
from emoflow.training.encoder.outputs import ConversationOutputs

_TRIPLET_THRESHOLDS = tuple(step / 50 for step in range(5, 31))
_EMOTION_THRESHOLDS = tuple(step / 50 for step in range(10, 46))
_NEIGHBOURS = 2
# An emotion's F1 over fewer gold triplets than this is mostly chance.
_MIN_TRIPLETS_FOR_FACTOR = 20

Choice = tuple[Thresholds, dict[str, float]]
"""Thresholds, and the scores that they give."""


def selection_score(found: dict[str, float]) -> float:
    """The score that picks the best weights: 6 Avg, averaged with turn F1 if that was scored."""
    return fmean(found[name] for name in ("weighted_f1_6", "felt_f1") if name in found)


def choose_for_triplets(
    model: EncoderModel,
    gold: Sequence[Analysis],
    outputs: Sequence[ConversationOutputs],
    *,
    factors: bool,
) -> Choice:
    """The threshold with the best 6 Avg, as the papers' benchmarks ask.

    With `factors`, the emotions that the model finds hard get a lower threshold.
    """
    thresholds, counts = _best_for_triplets(model, gold, outputs, {})
    if factors:
        thresholds, counts = _best_for_triplets(model, gold, outputs, threshold_factors(counts))
    # The utterances' own labels were decided at the loosest threshold, so their score is not kept.
    kept = {name: value for name, value in scores(counts).items() if name != "emotion_f1"}
    return thresholds, rounded(kept)


def threshold_factors(counts: Counts) -> dict[str, float]:
    """What each emotion's threshold is multiplied by, from the counts with one shared threshold.

    With calibrated confidences, the threshold with the greatest expected F1 is in proportion to
    that F1. Each factor is halfway between 1 and that proportion, since F1 on valid is noisy.
    """
    overall = scores(counts)["weighted_f1_6"]
    return {
        emotion: round((1 + own["f1"] / overall) / 2, 2)
        for emotion, own in per_label(counts, "triplet", EMOTIONS).items()
        if overall and own["gold"] >= _MIN_TRIPLETS_FOR_FACTOR
    }


def choose_for_turns(
    model: EncoderModel,
    gold: Sequence[Analysis],
    outputs: Sequence[ConversationOutputs],
    max_false_alarms: float,
) -> Choice:
    """First the turns' threshold with the best F1 among those with few enough false alarms.

    Then, under that one, the triplets' threshold with the best 6 Avg.
    """
    loosest = Thresholds(_TRIPLET_THRESHOLDS[0], emotion=_EMOTION_THRESHOLDS[0])
    counted = _make_counter(model, gold, outputs, loosest)
    curve = {
        threshold: turn_scores(counted(Thresholds(1.0, emotion=threshold)))
        for threshold in _EMOTION_THRESHOLDS
    }
    acceptable = [t for t, own in curve.items() if own["false_alarms"] <= 100 * max_false_alarms]
    acceptable = acceptable or [_EMOTION_THRESHOLDS[-1]]
    emotion = acceptable[_smoothed_best([curve[threshold]["felt_f1"] for threshold in acceptable])]
    tried = [Thresholds(triplet, emotion=emotion) for triplet in _TRIPLET_THRESHOLDS]
    thresholds, counts = _best_6_avg(tried, counted)
    return thresholds, rounded(scores(counts) | turn_scores(counts))


def _best_for_triplets(
    model: EncoderModel,
    gold: Sequence[Analysis],
    outputs: Sequence[ConversationOutputs],
    factors: dict[str, float],
) -> tuple[Thresholds, Counts]:
    tried = [Thresholds(triplet, factors) for triplet in _TRIPLET_THRESHOLDS]
    return _best_6_avg(tried, _make_counter(model, gold, outputs, tried[0]))


def _best_6_avg(
    tried: Sequence[Thresholds], counted: Callable[[Thresholds], Counts]
) -> tuple[Thresholds, Counts]:
    counts = [counted(thresholds) for thresholds in tried]
    best = _smoothed_best([scores(point)["weighted_f1_6"] for point in counts])
    return tried[best], counts[best]


def _smoothed_best(curve: Sequence[float]) -> int:
    """A small valid split makes a jagged curve, so each point is averaged with its neighbours."""
    return max(
        range(len(curve)),
        key=lambda index: fmean(curve[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]),
    )


def _make_counter(
    model: EncoderModel,
    gold: Sequence[Analysis],
    outputs: Sequence[ConversationOutputs],
    loosest: Thresholds,
) -> Callable[[Thresholds], Counts]:
    """Decode once at `loosest`, and return a function that counts for stricter thresholds."""
    loose = [replace(model, thresholds=loosest).decode(*own) for own in outputs]
    answers = [Answer.of(analysis) for analysis in gold]
    known: dict[tuple[int, Answer], Counts] = {}

    def counted(thresholds: Thresholds) -> Counts:
        keys = [
            (number, _apply_thresholds(found, thresholds)) for number, found in enumerate(loose)
        ]
        for number, answer in keys:
            if (number, answer) not in known:
                known[number, answer] = count(gold[number].speakers, answers[number], answer)
        return total(known[key] for key in keys)

    return counted


def _apply_thresholds(analysis: Analysis, thresholds: Thresholds) -> Answer:
    unsure = {
        u.id
        for u in analysis.utterances
        if u.emotion != NEUTRAL and (u.confidence or 0) < (thresholds.emotion or 0)
    }
    utterances = tuple(
        u.with_label(Label(NEUTRAL)) if u.id in unsure else u for u in analysis.utterances
    )
    kept = tuple(
        t
        for t in analysis.triplets
        if t.emotion_id not in unsure and (t.confidence or 0) >= thresholds.of(t.emotion)
    )
    return Answer.of(replace(analysis, utterances=utterances, triplets=kept))
