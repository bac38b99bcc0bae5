"""From the extractor's scores over windows to causes, each a span of one utterance."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from emoflow.core.spans import Span
from emoflow.encoder.decoding import best_span
from emoflow.encoder.network import Floats
from emoflow.twostep.inputs import ConversationTokens, SequencePair
from emoflow.twostep.manifest import Thresholds


class Cause(NamedTuple):
    utterance_id: int
    span: Span
    probability: float
    """The probability that the answer lies in this utterance."""


class Answers(NamedTuple):
    causes: list[Cause]
    """The best span of each utterance in range, the best first."""
    no_answer: float
    """The probability that there is no answer."""

    def choose(self, max_causes: int, thresholds: Thresholds) -> list[Cause]:
        if not self.causes or self.no_answer > thresholds.no_cause:
            return []
        best, *others = self.causes
        threshold = thresholds.further_cause * best.probability
        others.sort(key=lambda cause: -cause.probability)
        return [best, *(cause for cause in others if cause.probability >= threshold)][:max_causes]


def answers(tokens: ConversationTokens, windows: Iterable[tuple[SequencePair, Floats]]) -> Answers:
    """Merge the scores of one question's windows.

    A window's scores are the log probabilities of the answer's start and end: one row for "no
    answer here", then one for each token. Where windows overlap, the higher score wins. An answer
    never crosses from one utterance into the next.
    """
    found: dict[int, tuple[float, Cause]] = {}
    no_answer = 1.0
    for pair, scores in windows:
        no_answer = min(no_answer, float(np.exp(scores[0]).mean()))
        stop = pair.start + len(pair.second)
        for id in np.unique(tokens.utterance_ids[pair.start : stop]).tolist():
            piece, place = tokens.pieces[id], tokens.token_ranges[id]
            first, last = max(place.start, pair.start), min(place.stop, stop)
            own = scores[1 + first - pair.start : 1 + last - pair.start]
            offsets = piece.offsets[first - place.start : last - place.start]
            span, score = best_span(piece.utterance.text, offsets, own)
            if id not in found or score > found[id][0]:
                found[id] = score, Cause(id, span, float(np.exp(own).sum(axis=0).mean()))
    ranked = sorted(found.values(), key=lambda scored: -scored[0])
    return Answers([cause for _, cause in ranked if cause.span.start < cause.span.end], no_answer)
