"""ECFlow's nine reward terms: each is an F1 within one conversation."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType

from emoflow.core.errors import InputError, short_repr
from emoflow.core.flow import COVERAGE
from emoflow.core.matching import Link, match

# Table 3 of the ECFlow paper.
WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        "exact": 1.00,
        "pair": 0.35,
        "emotion": 0.25,
        "emotion_detection": 0.10,
        "cause_detection": 0.10,
        "shift": 0.20,
        "stable": 0.10,
        "core": 0.15,
        "segment": 0.15,
    }
)


def reward_terms(
    speakers: Sequence[str | None],
    gold: Iterable[tuple[int, int, str]],
    predicted: Iterable[tuple[int, int, str]] | None,
    coverage: float = COVERAGE,
) -> dict[str, float]:
    """Compute the nine terms. Each triplet is (emotion id, cause id, emotion).

    `predicted` is None for an answer that could not be parsed, which scores 0 on every term.
    """
    if predicted is None:
        return dict.fromkeys(WEIGHTS, 0.0)
    tallies = match(speakers, [Link(*t) for t in gold], [Link(*t) for t in predicted], coverage)
    return {term: tallies[term].f1 for term in WEIGHTS}


def total_reward(terms: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> float:
    """The weighted sum of the terms. A term that is not in `weights` has a weight of 0."""
    for term in weights:
        if term not in terms:
            raise InputError(f"{short_repr(term)} is not a reward term; use {', '.join(terms)}")
    return sum(weight * terms[term] for term, weight in weights.items())
