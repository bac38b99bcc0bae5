"""Every score of a set of predictions, with intervals and a signature."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from emoflow.core import metrics
from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS, LABELS
from emoflow.core.flow import COVERAGE
from emoflow.datasets import splits
from emoflow.evaluation.predictions import read_predictions

log = logging.getLogger(__name__)

# Raise this whenever the same files would get another score.
_SCORER_VERSION = 1
_RESAMPLES = 1000
_SEED = 0


def evaluate(
    gold: str | Path, predictions: str | Path, *, coverage: float = COVERAGE
) -> dict[str, Any]:
    """The object that `emoflow evaluate --json` prints. Each side is a path or a split's name."""
    analyses = splits.labelled(splits.load(str(gold)))
    found = read_predictions(str(predictions), analyses)
    expected = [Answer.of(analysis) for analysis in analyses]
    counts = [
        count(analysis.speakers, right, given, coverage)
        for analysis, right, given in zip(analyses, expected, found.answers, strict=True)
    ]
    if found.not_in_gold:
        log.warning("predicted conversations not in the gold, left out: %d", found.not_in_gold)
    with_spans = all(any(answer.spans for answer in side) for side in (expected, found.answers))
    if with_spans and found.other_text:
        with_spans = False
        log.warning(
            "no span scores: conversations with other text than the gold: %d", found.other_text
        )

    def score(summed: Counts) -> dict[str, float]:
        return metrics.scores(summed) | (metrics.span_scores(summed) if with_spans else {})

    summed = total(counts)
    result: dict[str, Any] = {
        **score(summed),
        "per_emotion": metrics.per_label(summed, "triplet", EMOTIONS),
        "per_utterance_label": metrics.per_label(summed, "utterance", LABELS),
        "intervals": metrics.bootstrap(counts, score, _RESAMPLES, _SEED),
        "conversations": len(analyses),
        "unusable": dict(found.unusable.most_common()),
        "signature": _signature(analyses, expected, found.answers, coverage),
    }
    return {key: _rounded(value) for key, value in result.items()}


def _signature(
    analyses: Sequence[Analysis],
    expected: Sequence[Answer],
    found: Sequence[Answer],
    coverage: float,
) -> str:
    """Two scores can be compared where their signatures are equal."""
    labels = sorted(
        json.dumps([analysis.id, analysis.speakers, right.emotions, sorted(set(right.links))])
        for analysis, right in zip(analyses, expected, strict=True)
    )
    parts = {
        "scorer": _SCORER_VERSION,
        "gold": hashlib.sha256("".join(labels).encode()).hexdigest()[:8],
        "n": len(analyses),
        "coverage": coverage,
        "emotions": "labels" if any(any(answer.emotions or ()) for answer in found) else "triplets",
        "bootstrap": _RESAMPLES,
        "seed": _SEED,
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items())


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_rounded(item) for item in value]
    return round(value, 2) if isinstance(value, float) else value
