"""From the network's outputs for a conversation's windows to emotions, causes and spans."""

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
from emoflow.encoder.network import (
    EncoderOutput,
    Floats,
    Network,
    PairScores,
    cause_range,
    relation,
)
from emoflow.encoder.pieces import Piece
from emoflow.encoder.windows import Window
from emoflow.models.labels import LabelSet

_DIGITS = 4
_NEGATIVE = [LABELS.index(emotion) for emotion in NEGATIVE]


@dataclass(frozen=True, slots=True)
class CausePiece:
    """What the pair head and the span head need of a piece that may be a cause."""

    piece: Piece
    position: int
    as_cause: Floats
    span_keys: Floats


@dataclass(frozen=True, slots=True)
class EncodedPiece(CausePiece):
    probabilities: Floats
    """Of the model's own labels."""
    emotions: Floats
    """Of the seven labels."""
    as_emotion: Floats


class Prediction(NamedTuple):
    utterance_id: int
    label: Label
    triplets: list[Triplet]


@dataclass(frozen=True)
class Decoder:
    network: Network
    layout: Layout
    thresholds: Thresholds
    labels: LabelSet

    def predictions(
        self, outputs: Iterable[tuple[Window, EncoderOutput]], gold_emotions: bool = False
    ) -> Iterator[Prediction]:
        """A prediction for each utterance that has text.

        Pairs are scored after the windows are encoded, so a cause may lie in another window. An
        utterance is kept only while it can still be a cause, so memory does not grow.
        """
        kept: dict[int, list[EncodedPiece]] = {}
        waiting: list[int] = []

        def predict(id: int) -> Prediction:
            within = cause_range(id, self.layout)
            for passed in [other for other in kept if other < within.start]:
                del kept[passed]
            causes = [
                encoded for other, pieces in kept.items() if other in within for encoded in pieces
            ]
            return self.predict(kept[id], causes, gold_emotions)

        for id, pieces in groupby(self._encoded_pieces(outputs), lambda e: e.piece.utterance.id):
            kept[id] = list(pieces)
            waiting.append(id)
            while waiting and cause_range(waiting[0], self.layout)[-1] <= id:
                yield predict(waiting.pop(0))
        yield from map(predict, waiting)

    def predict(
        self, pieces: Sequence[EncodedPiece], causes: Sequence[CausePiece], gold_emotions: bool
    ) -> Prediction:
        """For one utterance, given its pieces and those of its possible causes, in order."""
        return (self._predict_causes if gold_emotions else self._predict)(pieces, causes)

    def find_spans(
        self, triplets: Sequence[Triplet], outputs: Iterable[tuple[Window, EncoderOutput]]
    ) -> Iterator[Triplet]:
        """Another model's triplets, with the cause's words added where they are missing."""
        named = {id for triplet in triplets for id in (triplet.emotion_id, triplet.cause_id)}
        kept: defaultdict[int | None, list[EncodedPiece]] = defaultdict(list)
        for encoded in self._encoded_pieces(outputs):
            if encoded.piece.utterance.id in named:
                kept[encoded.piece.utterance.id].append(encoded)
        for triplet in triplets:
            pieces, causes = kept[triplet.emotion_id], kept[triplet.cause_id]
            if triplet.span or not pieces or not causes:
                yield triplet
                continue
            pair_scores = self._score_pairs(_piece_with_most(triplet.emotion, pieces), causes)
            best = int(pair_scores.probabilities.argmax())
            span = _span_in(causes[best], pair_scores.span_queries[best])
            yield replace(triplet, span=span, span_text=None)

    def _encoded_pieces(
        self, outputs: Iterable[tuple[Window, EncoderOutput]]
    ) -> Iterator[EncodedPiece]:
        position = 0
        for window, output in outputs:
            yield from self.scored_pieces(window, output, position)
            position += len(window.scored)

    def scored_pieces(
        self, window: Window, output: EncoderOutput, first_position: int
    ) -> Iterator[EncodedPiece]:
        emotions = output.emotions @ self.labels.to_emotions
        for position, index in enumerate(window.scored, first_position):
            yield EncodedPiece(
                window.pieces[index],
                position,
                output.as_cause[index],
                output.span_keys[window.text_tokens(index)],
                output.emotions[index],
                emotions[index],
                output.as_emotion[index],
            )

    def _predict(self, pieces: Sequence[EncodedPiece], causes: Sequence[CausePiece]) -> Prediction:
        thresholds = self.thresholds
        factors = np.array([thresholds.factor(emotion) for emotion in EMOTIONS])
        emotional = pieces[most_emotional(np.stack([piece.emotions for piece in pieces]), factors)]
        id = emotional.piece.utterance.id
        emotion = EMOTIONS[int((emotional.emotions[1:] / factors).argmax())]
        probability = float(emotional.emotions[LABELS.index(emotion)])
        neutral = float(emotional.emotions[LABELS.index(NEUTRAL)])
        if probability >= (thresholds.emotion or thresholds.of(emotion)):
            pair_scores = self._score_pairs(emotional, causes)
            triplets = _triplets(
                id, emotion, probability, causes, pair_scores, thresholds.of(emotion)
            )
            if thresholds.emotion or triplets or probability > neutral:
                feeling = self.labels.feeling(emotional.probabilities, emotion)
                label = Label(emotion, _rounded(probability), feeling, self._scores([emotional]))
                return Prediction(id, label, triplets)
        return Prediction(id, Label(NEUTRAL, _rounded(neutral), scores=self._scores(pieces)), [])

    def _scores(self, pieces: Sequence[EncodedPiece]) -> dict[str, float]:
        """The scores of the piece in which the negative emotions are likeliest."""
        each = (encoded.probabilities @ self.labels.to_scores for encoded in pieces)
        scores = max(each, key=lambda row: float(row[_NEGATIVE].sum()))
        return dict(zip(LABELS, map(_rounded, scores.tolist()), strict=True))

    def _predict_causes(
        self, pieces: Sequence[EncodedPiece], causes: Sequence[CausePiece]
    ) -> Prediction:
        """The causes of the emotion that the input gives. The likeliest one is always kept."""
        utterance = pieces[0].piece.utterance
        emotion, triplets = utterance.emotion or NEUTRAL, []
        if emotion != NEUTRAL:
            pair_scores = self._score_pairs(_piece_with_most(emotion, pieces), causes)
            threshold = min(
                self.thresholds.triplet, _rounded(float(pair_scores.probabilities.max()))
            )
            triplets = _triplets(utterance.id, emotion, 1, causes, pair_scores, threshold)
        return Prediction(utterance.id, given_label(utterance), triplets)

    def _score_pairs(self, emotional: EncodedPiece, causes: Sequence[CausePiece]) -> PairScores:
        relations = [
            relation(emotional.piece, cause.piece, emotional.position - cause.position, self.layout)
            for cause in causes
        ]
        return self.network.score_pairs(
            emotional.as_emotion[np.newaxis],
            np.stack([cause.as_cause for cause in causes]),
            np.array(relations, dtype=np.int64),
        )


def blank_label() -> Label:
    """For an utterance with no text."""
    return Label(NEUTRAL, 1.0, scores={label: float(label == NEUTRAL) for label in LABELS})


def most_emotional(emotions: Floats, factors: NDArray[np.float64] | float = 1.0) -> int:
    """The index of the piece that gives a long utterance its label, so calm text cannot dilute it.

    `emotions` is [piece, one of the seven labels], and `factors` are those of the six thresholds.
    """
    return int((emotions[:, 1:] / factors).max(axis=1).argmax())


def _rounded(probability: float) -> float:
    return round(probability, _DIGITS)


def _piece_with_most(emotion: str, pieces: Sequence[EncodedPiece]) -> EncodedPiece:
    return max(pieces, key=lambda encoded: float(encoded.emotions[LABELS.index(emotion)]))


def _triplets(
    id: int,
    emotion: str,
    probability: float,
    causes: Sequence[CausePiece],
    pair_scores: PairScores,
    threshold: float,
) -> list[Triplet]:
    triplets = []
    for cause_id, group in groupby(range(len(causes)), lambda i: causes[i].piece.utterance.id):
        best = max(group, key=lambda index: float(pair_scores.probabilities[index]))
        confidence = _rounded(probability * float(pair_scores.probabilities[best]))
        if confidence >= threshold:
            span = _span_in(causes[best], pair_scores.span_queries[best])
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


def _span_in(cause: CausePiece, query: Floats) -> Span:
    scores = (cause.span_keys * query).reshape(len(cause.span_keys), 2, -1).sum(axis=2)
    return best_span(cause.piece.utterance.text, cause.piece.offsets, scores)[0]


def best_span(text: str, offsets: NDArray[np.int32], scores: Floats) -> tuple[Span, float]:
    """The likeliest span that starts and ends on whole words, and its score.

    Each token has a score as the start and one as the end. With no word, all tokens are taken.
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
