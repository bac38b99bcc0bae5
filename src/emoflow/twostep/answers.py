"""From the extractor's scores over windows to causes, each a span of one utterance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from emoflow.core.spans import Span
from emoflow.encoder.decoding import best_span
from emoflow.encoder.network import Floats
from emoflow.twostep.inputs import Pair, Tokens
from emoflow.twostep.manifest import Thresholds


class Cause(NamedTuple):
    utterance_id: int
    span: Span
    probability: float
    """That the answer lies in this utterance."""


class Answers(NamedTuple):
    causes: list[Cause]
    """The best span of each utterance in reach, the best first."""
    none: float
    """The probability that there is no answer."""

    def chosen(self, most: int, thresholds: Thresholds) -> list[Cause]:
        if not self.causes or self.none > thresholds.no_cause:
            return []
        best, *others = self.causes
        least = thresholds.further_cause * best.probability
        others.sort(key=lambda cause: -cause.probability)
        return [best, *(cause for cause in others if cause.probability >= least)][:most]


def answers(tokens: Tokens, windows: Iterable[tuple[Pair, Floats]]) -> Answers:
    """A window's scores are log probabilities of starting and of ending, in a row for "no answer
    here" and then a row for each token of its text. The window that is surest of something speaks
    for it, and no answer crosses from one utterance into the next."""
    found: dict[int, tuple[float, Cause]] = {}
    none = 1.0
    for pair, scores in windows:
        none = min(none, float(np.exp(scores[0]).mean()))
        stop = pair.start + len(pair.second)
        for id in np.unique(tokens.owners[pair.start : stop]).tolist():
            piece, place = tokens.pieces[id], tokens.places[id]
            first, last = max(place.start, pair.start), min(place.stop, stop)
            own = scores[1 + first - pair.start : 1 + last - pair.start]
            offsets = piece.offsets[first - place.start : last - place.start]
            span, score = best_span(piece.utterance.text, offsets, own)
            if id not in found or score > found[id][0]:
                found[id] = score, Cause(id, span, float(np.exp(own).sum(axis=0).mean()))
    ranked = sorted(found.values(), key=lambda scored: -scored[0])
    return Answers([cause for _, cause in ranked if cause.span.start < cause.span.end], none)
