"""Two systems on the same gold, by a paired bootstrap."""

import logging
from typing import Any

from emoflow.core import metrics
from emoflow.core.counts import total
from emoflow.evaluation.scoring import ScoredSystem, rounded

log = logging.getLogger(__name__)


def compare(a: ScoredSystem, b: ScoredSystem) -> dict[str, Any]:
    """Each one's result, and B less A for the scores that both have."""
    if a.found.were_given_emotions != b.found.were_given_emotions:
        log.warning("only one of the two was given the gold emotions, so theirs are unlike tasks")
    scores_a, scores_b = (system.score(total(system.counts)) for system in (a, b))
    draws_a, draws_b = a.draws(), b.draws()
    differences = {}
    for name in (name for name in scores_a if name in scores_b):
        gaps = [y - x for x, y in zip(draws_a[name], draws_b[name], strict=True)]
        differences[name] = {
            "difference": rounded(scores_b[name] - scores_a[name]),
            "interval": rounded(metrics.interval(gaps)),
            "p": round(metrics.p_value(gaps), 3),
        }
    return {"a": a.result(), "b": b.result(), "differences": differences}
