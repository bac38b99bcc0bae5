"""Every score of a set of predictions, with intervals and a signature."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emoflow.core import metrics
from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS, LABELS
from emoflow.core.flow import COVERAGE
from emoflow.core.question_answering import count_answers
from emoflow.datasets import splits
from emoflow.evaluation.predictions import Predictions, read_predictions

log = logging.getLogger(__name__)

# Raise this whenever the same files would get another score.
_SCORER_VERSION = 1
_RESAMPLES = 1000
_SEED = 0


def evaluate(
    gold: str | Path, predictions: str | Path, *, coverage: float = COVERAGE
) -> dict[str, Any]:
    """The object that `emoflow evaluate --json` prints. Each side is a path or a split's name."""
    return score_system(splits.labelled(splits.load(str(gold))), predictions, coverage).result()


@dataclass(frozen=True)
class ScoredSystem:
    """One system's predictions, counted against the gold."""

    gold: Sequence[Analysis]
    found: Predictions
    coverage: float
    counts: list[Counts]
    has_spans: bool
    has_gold_emotions: bool

    def score(self, summed: Counts) -> dict[str, float]:
        scores = metrics.scores(summed) | {"felt_f1": metrics.turn_scores(summed)["felt_f1"]}
        if self.has_spans:
            scores |= metrics.span_scores(summed)
            scores |= metrics.answer_scores(summed) if self.has_gold_emotions else {}
        return scores

    def draws(self) -> dict[str, list[float]]:
        return metrics.bootstrap(self.counts, self.score, _RESAMPLES, _SEED)

    def result(self) -> dict[str, Any]:
        summed = total(self.counts)
        result: dict[str, Any] = {
            **self.score(summed),
            "per_emotion": metrics.per_label(summed, "triplet", EMOTIONS),
            "per_utterance_label": metrics.per_label(summed, "utterance", LABELS),
            "intervals": {name: metrics.interval(own) for name, own in self.draws().items()},
            "conversations": len(self.gold),
            "unusable": dict(self.found.unusable.most_common()),
            "signature": self.signature(),
        }
        return {key: rounded(value) for key, value in result.items()}

    def signature(self) -> str:
        """Two scores can be compared where their signatures are equal."""
        labels = sorted(
            json.dumps([a.id, a.speakers, a.emotions, sorted(set(Answer.of(a).links))])
            for a in self.gold
        )
        has_labels = any(any(answer.emotions or ()) for answer in self.found.answers)
        emotions = "labels" if has_labels else "triplets"
        parts = {
            "scorer": _SCORER_VERSION,
            "gold": hashlib.sha256("".join(labels).encode()).hexdigest()[:8],
            "n": len(self.gold),
            "coverage": self.coverage,
            "emotions": "given" if self.found.were_given_emotions else emotions,
            "bootstrap": _RESAMPLES,
            "seed": _SEED,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def score_system(
    gold: Sequence[Analysis], predictions: str | Path, coverage: float
) -> ScoredSystem:
    found = read_predictions(str(predictions), gold)
    expected = [Answer.of(analysis) for analysis in gold]
    if found.not_in_gold:
        log.warning("predicted conversations not in the gold, left out: %d", found.not_in_gold)
    has_spans = all(any(answer.spans for answer in side) for side in (expected, found.answers))
    if has_spans and found.other_text:
        has_spans = False
        log.warning(
            "no span scores: conversations with other text than the gold: %d", found.other_text
        )
    sides = list(zip(gold, expected, found.answers, strict=True))
    # A submission carries no mark, but labels that all equal the gold's say the same.
    has_gold_emotions = all(
        given.emotions == right.emotions or given.is_missing for _, right, given in sides
    )
    counts = [count(a.speakers, right, given, coverage) for a, right, given in sides]
    if has_spans and has_gold_emotions:
        for own, side in zip(counts, sides, strict=True):
            own.update(count_answers(*side))
    return ScoredSystem(gold, found, coverage, counts, has_spans, has_gold_emotions)


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [rounded(item) for item in value]
    return round(value, 2) if isinstance(value, float) else value
