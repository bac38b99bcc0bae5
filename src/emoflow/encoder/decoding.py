"""From the network's readings of a conversation's windows to emotions, causes and spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Label, Triplet
from emoflow.core.emotions import EMOTIONS, LABELS, NEGATIVE, NEUTRAL
from emoflow.core.gold_emotions import given_label
from emoflow.core.spans import Span, splits_word
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.network import Floats, Links, Network, Reading, reach, relation
from emoflow.encoder.pieces import Piece
from emoflow.encoder.windows import Window
from emoflow.models.labels import LabelSet

_DIGITS = 4
_NEGATIVE = [LABELS.index(emotion) for emotion in NEGATIVE]


class _ReadPiece(NamedTuple):
    piece: Piece
    position: int
    probabilities: Floats
    """Of the model's own labels."""
    emotions: Floats
    """Of the seven labels."""
    as_emotion: Floats
    as_cause: Floats
    span_keys: Floats


class Finding(NamedTuple):
    utterance_id: int
    label: Label
    triplets: list[Triplet]


@dataclass(frozen=True)
class Decoder:
    network: Network
    layout: Layout
    thresholds: Thresholds
    labels: LabelSet

    def findings(
        self, readings: Iterable[tuple[Window, Reading]], gold_emotions: bool = False
    ) -> Iterator[Finding]:
        """A finding for each utterance that has text.

        Pairs are scored apart from the windows, so a window's edge hides no cause. Only utterances
        still within someone's reach are held, so memory does not grow with the conversation.
        """
        held: dict[int, list[_ReadPiece]] = {}
        waiting: list[int] = []

        def decide(id: int) -> Finding:
            within = reach(id, self.layout)
            for passed in [other for other in held if other < within.start]:
                del held[passed]
            causes = [read for other, pieces in held.items() if other in within for read in pieces]
            return (self._explain if gold_emotions else self._decide)(held[id], causes)

        for id, pieces in groupby(self._read_pieces(readings), lambda r: r.piece.utterance.id):
            held[id] = list(pieces)
            waiting.append(id)
            while waiting and reach(waiting[0], self.layout)[-1] <= id:
                yield decide(waiting.pop(0))
        yield from map(decide, waiting)

    def find_spans(
        self, triplets: Sequence[Triplet], readings: Iterable[tuple[Window, Reading]]
    ) -> Iterator[Triplet]:
        """Another model's triplets, each with its cause's words where both utterances have text."""
        named = {id for triplet in triplets for id in (triplet.emotion_id, triplet.cause_id)}
        held: defaultdict[int | None, list[_ReadPiece]] = defaultdict(list)
        for read in self._read_pieces(readings):
            if read.piece.utterance.id in named:
                held[read.piece.utterance.id].append(read)
        for triplet in triplets:
            pieces, causes = held[triplet.emotion_id], held[triplet.cause_id]
            if not pieces or not causes:
                yield triplet
                continue
            links = self._links(_most(triplet.emotion, pieces), causes)
            best = int(links.probabilities.argmax())
            span = _span_in(causes[best], links.span_queries[best])
            yield replace(triplet, span=span, span_text=None)

    def _read_pieces(self, readings: Iterable[tuple[Window, Reading]]) -> Iterator[_ReadPiece]:
        position = 0
        for window, reading in readings:
            emotions = reading.emotions @ self.labels.to_emotions
            for index in window.scored:
                yield _ReadPiece(
                    window.pieces[index],
                    position,
                    reading.emotions[index],
                    emotions[index],
                    reading.as_emotion[index],
                    reading.as_cause[index],
                    reading.span_keys[window.text_tokens(index)],
                )
                position += 1

    def _decide(self, pieces: Sequence[_ReadPiece], causes: Sequence[_ReadPiece]) -> Finding:
        thresholds = self.thresholds
        factors = np.array([thresholds.factor(emotion) for emotion in EMOTIONS])
        # A long message has the emotion of its most emotional piece: calm pages do not dilute it.
        felt = max(pieces, key=lambda read: float((read.emotions[1:] / factors).max()))
        id = felt.piece.utterance.id
        emotion = EMOTIONS[int((felt.emotions[1:] / factors).argmax())]
        probability = float(felt.emotions[LABELS.index(emotion)])
        neutral = float(felt.emotions[LABELS.index(NEUTRAL)])
        if probability >= (thresholds.emotion or thresholds.of(emotion)):
            links = self._links(felt, causes)
            triplets = _triplets(id, emotion, probability, causes, links, thresholds.of(emotion))
            if thresholds.emotion or triplets or probability > neutral:
                feeling = self.labels.feeling(felt.probabilities, emotion)
                label = Label(emotion, _rounded(probability), feeling, self._scores([felt]))
                return Finding(id, label, triplets)
        return Finding(id, Label(NEUTRAL, _rounded(neutral), scores=self._scores(pieces)), [])

    def _scores(self, pieces: Sequence[_ReadPiece]) -> dict[str, float]:
        """Those of the most upset piece."""
        each = (read.probabilities @ self.labels.to_scores for read in pieces)
        scores = max(each, key=lambda own: float(own[_NEGATIVE].sum()))
        return dict(zip(LABELS, map(_rounded, scores.tolist()), strict=True))

    def _explain(self, pieces: Sequence[_ReadPiece], causes: Sequence[_ReadPiece]) -> Finding:
        """The causes of the utterance's own label. The likeliest one always stays."""
        utterance = pieces[0].piece.utterance
        emotion, triplets = utterance.emotion or NEUTRAL, []
        if emotion != NEUTRAL:
            links = self._links(_most(emotion, pieces), causes)
            threshold = min(self.thresholds.triplet, _rounded(float(links.probabilities.max())))
            triplets = _triplets(utterance.id, emotion, 1, causes, links, threshold)
        return Finding(utterance.id, given_label(utterance), triplets)

    def _links(self, felt: _ReadPiece, causes: Sequence[_ReadPiece]) -> Links:
        relations = [
            relation(felt.piece, cause.piece, felt.position - cause.position, self.layout)
            for cause in causes
        ]
        return self.network.link(
            felt.as_emotion[np.newaxis],
            np.stack([cause.as_cause for cause in causes]),
            np.array(relations, dtype=np.int64),
        )


def _rounded(probability: float) -> float:
    return round(probability, _DIGITS)


def _most(emotion: str, pieces: Sequence[_ReadPiece]) -> _ReadPiece:
    return max(pieces, key=lambda read: float(read.emotions[LABELS.index(emotion)]))


def _triplets(
    id: int,
    emotion: str,
    probability: float,
    causes: Sequence[_ReadPiece],
    links: Links,
    threshold: float,
) -> list[Triplet]:
    triplets = []
    for cause_id, own in groupby(range(len(causes)), lambda i: causes[i].piece.utterance.id):
        best = max(own, key=lambda index: float(links.probabilities[index]))
        confidence = _rounded(probability * float(links.probabilities[best]))
        if confidence >= threshold:
            span = _span_in(causes[best], links.span_queries[best])
            triplets.append(
                Triplet(
                    emotion_id=id,
                    cause_id=cause_id,
                    emotion=emotion,
                    span=span,
                    confidence=confidence,
                )
            )
    return triplets


def _span_in(cause: _ReadPiece, query: Floats) -> Span:
    scores = (cause.span_keys * query).reshape(len(cause.span_keys), 2, -1).sum(axis=2)
    return best_span(cause.piece.utterance.text, cause.piece.offsets, scores)[0]


def best_span(text: str, offsets: NDArray[np.int32], scores: Floats) -> tuple[Span, float]:
    """The likeliest span that starts and ends on whole words, and its score.

    Each token has a score as the start and one as the end. With no word, the span is all of them.
    """
    best, best_score = Span(int(offsets[0, 0]), int(offsets[-1, 1])), -np.inf
    start, start_score = 0, -np.inf
    for (first, stop), (as_start, as_end) in zip(offsets.tolist(), scores.tolist(), strict=True):
        token = text[first:stop]
        if not any(map(str.isalnum, token)):
            continue
        if as_start > start_score and not splits_word(text, first):
            start, start_score = first, as_start
        if start_score + as_end > best_score and not splits_word(text, stop):
            best, best_score = Span(start, stop), start_score + as_end
    return best, best_score
