"""Score one system's predictions, with intervals and a signature, or compare two systems."""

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

# Increase this whenever a change gives the same files a different score.
_SCORER_VERSION = 1
_RESAMPLES = 1000
_SEED = 0


def evaluate(
    gold: str | Path, predictions: str | Path, *, coverage: float = COVERAGE
) -> dict[str, Any]:
    """The object that `emoflow evaluate --json` prints. Give each as a path or a split's name."""
    return score_system(splits.labelled(splits.load(str(gold))), predictions, coverage).result()


@dataclass(frozen=True)
class ScoredSystem:
    """One system's predictions, counted against the gold."""

    gold: Sequence[Analysis]
    predictions: Predictions
    coverage: float
    counts: list[Counts]
    has_spans: bool
    has_gold_emotions: bool

    def score(self, summed: Counts) -> dict[str, float]:
        scores = metrics.scores(summed) | {"felt_f1": metrics.turn_scores(summed)["felt_f1"]}
        if self.has_spans:
            scores |= metrics.span_scores(summed)
        if self.has_spans and self.has_gold_emotions:
            scores |= metrics.answer_scores(summed)
        return scores

    def draws(self) -> dict[str, list[float]]:
        """Each score's value on every bootstrap resample."""
        return metrics.bootstrap(self.counts, self.score, _RESAMPLES, _SEED)

    def result(self) -> dict[str, Any]:
        summed = total(self.counts)
        result: dict[str, Any] = {
            **self.score(summed),
            "per_emotion": metrics.per_label(summed, "triplet", EMOTIONS),
            "per_utterance_label": metrics.per_label(summed, "utterance", LABELS),
            "intervals": {name: metrics.interval(draws) for name, draws in self.draws().items()},
            "conversations": len(self.gold),
            "unusable": dict(self.predictions.unusable.most_common()),
            "signature": self.signature(),
        }
        return {key: rounded(value) for key, value in result.items()}

    def signature(self) -> str:
        """Two scores can be compared if their signatures are equal."""
        labels = sorted(
            json.dumps([a.id, a.speakers, a.emotions, sorted(set(Answer.of(a).links))])
            for a in self.gold
        )
        has_labels = any(any(answer.emotions or ()) for answer in self.predictions.answers)
        emotions = "labels" if has_labels else "triplets"
        parts = {
            "scorer": _SCORER_VERSION,
            "gold": hashlib.sha256("".join(labels).encode()).hexdigest()[:8],
            "n": len(self.gold),
            "coverage": self.coverage,
            "emotions": "given" if self.predictions.were_given_emotions else emotions,
            "bootstrap": _RESAMPLES,
            "seed": _SEED,
        }
        return "|".join(f"{key}:{value}" for key, value in parts.items())


def score_system(gold: Sequence[Analysis], path: str | Path, coverage: float) -> ScoredSystem:
    predictions = read_predictions(str(path), gold)
    expected = [Answer.of(analysis) for analysis in gold]
    if predictions.not_in_gold:
        log.warning(
            "predicted conversations not in the gold, left out: %d", predictions.not_in_gold
        )
    has_spans = all(
        any(answer.spans for answer in answers) for answers in (expected, predictions.answers)
    )
    if has_spans and predictions.with_different_text:
        has_spans = False
        log.warning(
            "no span scores: conversations whose text differs from the gold: %d",
            predictions.with_different_text,
        )
    cases = list(zip(gold, expected, predictions.answers, strict=True))
    # A submission does not say whether the emotions were given. Assume so if all are correct.
    has_gold_emotions = all(
        given.emotions == correct.emotions or given.is_missing for _, correct, given in cases
    )
    counts = [count(a.speakers, correct, given, coverage) for a, correct, given in cases]
    if has_spans and has_gold_emotions:
        for conversation_counts, case in zip(counts, cases, strict=True):
            conversation_counts.update(count_answers(*case))
    return ScoredSystem(gold, predictions, coverage, counts, has_spans, has_gold_emotions)


def compare(a: ScoredSystem, b: ScoredSystem) -> dict[str, Any]:
    """Both results, and B minus A for each score that both have, by a paired bootstrap."""
    if a.predictions.were_given_emotions != b.predictions.were_given_emotions:
        log.warning("only one of the two was given the gold emotions, so they did different tasks")
    scores_a, scores_b = a.score(total(a.counts)), b.score(total(b.counts))
    draws_a, draws_b = a.draws(), b.draws()
    differences = {}
    for name in scores_a:
        if name not in scores_b:
            continue
        gaps = [y - x for x, y in zip(draws_a[name], draws_b[name], strict=True)]
        differences[name] = {
            "difference": rounded(scores_b[name] - scores_a[name]),
            "interval": rounded(metrics.interval(gaps)),
            "p": round(metrics.p_value(gaps), 3),
        }
    return {"a": a.result(), "b": b.result(), "differences": differences}


def rounded(value: Any) -> Any:
    """Round every float in `value` to two decimals. Tuples become lists, as in JSON."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [rounded(item) for item in value]
    return round(value, 2) if isinstance(value, float) else value
