"""From the network's readings of a conversation's windows to emotions, causes and spans."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Triplet
from emoflow.core.emotions import EMOTIONS, LABELS, NEUTRAL
from emoflow.core.spans import Span, splits_word
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.network import Floats, Links, Network, Reading, reach, relation
from emoflow.encoder.pieces import Piece
from emoflow.encoder.windows import Window

_DIGITS = 4


class _ReadPiece(NamedTuple):
    piece: Piece
    position: int
    emotions: Floats
    as_emotion: Floats
    as_cause: Floats
    span_keys: Floats


class Finding(NamedTuple):
    utterance_id: int
    emotion: str
    confidence: float | None
    triplets: list[Triplet]


def decode(
    readings: Iterable[tuple[Window, Reading]],
    network: Network,
    layout: Layout,
    thresholds: Thresholds,
    gold_emotions: bool = False,
) -> Iterator[Finding]:
    """A finding for each utterance that has text.

    Pairs are scored apart from the windows, so a window's edge hides no cause. Only utterances
    still within someone's reach are held, so memory does not grow with the conversation.
    """
    held: dict[int, list[_ReadPiece]] = {}
    waiting: list[int] = []

    def decide(id: int) -> Finding:
        within = reach(id, layout)
        for passed in [other for other in held if other < within.start]:
            del held[passed]
        causes = [read for other, pieces in held.items() if other in within for read in pieces]
        return (_explain if gold_emotions else _decide)(
            held[id], causes, network, layout, thresholds
        )

    for id, pieces in groupby(_read_pieces(readings), key=lambda read: read.piece.utterance.id):
        held[id] = list(pieces)
        waiting.append(id)
        while waiting and reach(waiting[0], layout)[-1] <= id:
            yield decide(waiting.pop(0))
    yield from map(decide, waiting)


def _read_pieces(readings: Iterable[tuple[Window, Reading]]) -> Iterator[_ReadPiece]:
    position = 0
    for window, reading in readings:
        for index in window.scored:
            yield _ReadPiece(
                window.pieces[index],
                position,
                reading.emotions[index],
                reading.as_emotion[index],
                reading.as_cause[index],
                reading.span_keys[window.text_tokens(index)],
            )
            position += 1


def _decide(
    pieces: Sequence[_ReadPiece],
    causes: Sequence[_ReadPiece],
    network: Network,
    layout: Layout,
    thresholds: Thresholds,
) -> Finding:
    factors = np.array([thresholds.factor(emotion) for emotion in EMOTIONS])
    # A long message has the emotion of its most emotional piece: calm pages do not dilute it.
    felt = max(pieces, key=lambda read: float((read.emotions[1:] / factors).max()))
    id = felt.piece.utterance.id
    emotion = EMOTIONS[int((felt.emotions[1:] / factors).argmax())]
    probability, threshold = float(felt.emotions[LABELS.index(emotion)]), thresholds.of(emotion)
    triplets = []
    if probability >= threshold:
        links = _links(felt, causes, network, layout)
        triplets = _triplets(id, emotion, probability, causes, links, threshold)
    neutral = float(felt.emotions[LABELS.index(NEUTRAL)])
    if not triplets and (neutral >= probability or probability < threshold):
        emotion, probability = NEUTRAL, neutral
    return Finding(id, emotion, round(probability, _DIGITS), triplets)


def _explain(
    pieces: Sequence[_ReadPiece],
    causes: Sequence[_ReadPiece],
    network: Network,
    layout: Layout,
    thresholds: Thresholds,
) -> Finding:
    """The causes of the utterance's own label. The likeliest one always stays."""
    utterance = pieces[0].piece.utterance
    emotion = utterance.emotion or NEUTRAL
    if emotion == NEUTRAL:
        return Finding(utterance.id, emotion, None, [])
    links = _links(_most(emotion, pieces), causes, network, layout)
    threshold = min(thresholds.triplet, round(float(links.probabilities.max()), _DIGITS))
    triplets = _triplets(utterance.id, emotion, 1, causes, links, threshold)
    return Finding(utterance.id, emotion, None, triplets)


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
        confidence = round(probability * float(links.probabilities[best]), _DIGITS)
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


def _links(
    felt: _ReadPiece, causes: Sequence[_ReadPiece], network: Network, layout: Layout
) -> Links:
    relations = [
        relation(felt.piece, cause.piece, felt.position - cause.position, layout)
        for cause in causes
    ]
    return network.link(
        felt.as_emotion[np.newaxis],
        np.stack([cause.as_cause for cause in causes]),
        np.array(relations, dtype=np.int64),
    )


def find_spans(
    triplets: Sequence[Triplet],
    readings: Iterable[tuple[Window, Reading]],
    network: Network,
    layout: Layout,
) -> Iterator[Triplet]:
    """Another model's triplets, each with its cause's words where both utterances have text."""
    named = {id for triplet in triplets for id in (triplet.emotion_id, triplet.cause_id)}
    held: defaultdict[int | None, list[_ReadPiece]] = defaultdict(list)
    for read in _read_pieces(readings):
        if read.piece.utterance.id in named:
            held[read.piece.utterance.id].append(read)
    for triplet in triplets:
        pieces, causes = held[triplet.emotion_id], held[triplet.cause_id]
        if not pieces or not causes:
            yield triplet
            continue
        links = _links(_most(triplet.emotion, pieces), causes, network, layout)
        best = int(links.probabilities.argmax())
        yield replace(
            triplet, span=_span_in(causes[best], links.span_queries[best]), span_text=None
        )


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
