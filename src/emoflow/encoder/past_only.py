"""Judge each turn on what came before it, at a cost that does not grow with the conversation.

A turn is read in a short window that ends with it. Of the turns before that window, only the
vectors that the pair head and the span head need are kept. Live conversations and `past_only` use
the same two classes in the same order, which is why their labels are equal.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from emoflow.core.conversation import Label, Triplet, Utterance
from emoflow.encoder.decoding import CausePiece, Decoder, EncodedPiece, Prediction, blank_label
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import EncoderOutput, cause_range
from emoflow.encoder.pieces import Piece, Vocabulary
from emoflow.encoder.windows import Window, to_pieces, windows_of_pieces
from emoflow.models.language import LanguageCheck

# A token takes 256 bytes, so this is the largest part of an open conversation's memory.
KEPT_TOKENS = 1024

_Output = tuple[Window, EncoderOutput]


class _Context:
    """The last few pieces of a conversation, from which the next turn's windows are made."""

    def __init__(self, vocabulary: Vocabulary, layout: Layout) -> None:
        if layout.live_context_tokens is not msgspec.UNSET:
            layout = msgspec.structs.replace(
                layout, context_before_tokens=layout.live_context_tokens
            )
        self._vocabulary, self._layout = vocabulary, layout
        self._pieces: Sequence[Piece] = ()

    def windows(self, utterance: Utterance) -> Iterator[Window]:
        """One window for most turns, several for a long one, and none for a blank one."""
        pieces = [*self._pieces, *to_pieces([utterance], self._vocabulary, self._layout)]
        for window in windows_of_pieces(pieces, self._vocabulary, self._layout, len(self._pieces)):
            # A window starts with a full context, so it also holds that of the next turn.
            self._pieces = window.pieces
            yield window


class _Causes:
    """The pieces of a conversation that can still be a cause."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._kept: dict[int, CausePiece] = {}
        """By position, in order."""
        self._piece_count = 0

    def predict(self, outputs: Iterable[_Output], gold_emotions: bool = False) -> Prediction | None:
        """The prediction for the next turn, given the outputs for its windows. None if blank."""
        own: list[EncodedPiece] = []
        for window, output in outputs:
            if not own:
                self._refresh(window, output)
            own += self._decoder.scored_pieces(window, output, self._piece_count + len(own))
        if not own:
            return None
        within = cause_range(own[0].piece.utterance.id, self._decoder.layout)
        causes = [cause for cause in self._kept.values() if cause.piece.utterance.id in within]
        causes += own
        self._piece_count += len(own)
        self._keep_latest(causes)
        return _with_span_texts(self._decoder.predict(own, causes, gold_emotions), causes)

    def _refresh(self, window: Window, output: EncoderOutput) -> None:
        """Use the context's new vectors, because the pair head learnt from pairs in one window."""
        context = replace(window, scored=range(window.scored.start))
        first_position = self._piece_count - len(context.scored)
        for encoded in self._decoder.scored_pieces(context, output, first_position):
            if encoded.position in self._kept:
                self._kept[encoded.position] = encoded

    def _keep_latest(self, causes: Sequence[CausePiece]) -> None:
        first, tokens = len(causes), 0
        while first and (tokens := tokens + len(causes[first - 1].span_keys)) <= KEPT_TOKENS:
            first -= 1
        self._kept = {cause.position: _compact(cause) for cause in causes[first:]}


def _with_span_texts(prediction: Prediction, causes: Sequence[CausePiece]) -> Prediction:
    """Nothing else keeps the earlier turns of a live conversation, so their words are copied."""
    texts: dict[int | None, str] = {c.piece.utterance.id: c.piece.utterance.text for c in causes}
    triplets = [
        replace(triplet, span_text=triplet.span.of(texts[triplet.cause_id]))
        for triplet in prediction.triplets
        if triplet.span
    ]
    return prediction._replace(triplets=triplets)


def _compact(cause: CausePiece) -> CausePiece:
    """A copy with small arrays of its own. A view would keep its window's whole output alive."""
    if not isinstance(cause, EncodedPiece):
        return cause
    span_keys: NDArray[Any] = cause.span_keys.astype(np.float16)
    return CausePiece(cause.piece, cause.position, cause.as_cause.copy(), span_keys)


class LiveReader:
    """An encoder's TurnReader."""

    def __init__(self, vocabulary: Vocabulary, decoder: Decoder, language: LanguageCheck) -> None:
        self._network, self._language = decoder.network, language
        self._context, self._causes = _Context(vocabulary, decoder.layout), _Causes(decoder)

    def read(self, utterance: Utterance) -> tuple[Label, list[Triplet]]:
        self._language.add(utterance)
        # The utterance is kept for some turns, so drop what no encoder reads.
        windows = self._context.windows(replace(utterance, cues={}, meta={}, extra={}))
        prediction = self._causes.predict((each, self._network.encode(each)) for each in windows)
        if prediction is None:
            return blank_label(), []
        return prediction.label, prediction.triplets


def past_windows(
    utterances: Iterable[Utterance], vocabulary: Vocabulary, layout: Layout
) -> Iterator[Window]:
    """The windows that a LiveReader would read. None needs an output, so they run in parallel."""
    context = _Context(vocabulary, layout)
    for utterance in utterances:
        yield from context.windows(utterance)


def past_predictions(
    decoder: Decoder, outputs: Iterable[_Output], gold_emotions: bool
) -> Iterator[Prediction]:
    """As `Decoder.predictions`, given the outputs for `past_windows`."""
    causes = _Causes(decoder)
    for _, of_one_turn in groupby(outputs, lambda output: output[0].pieces[-1].utterance.id):
        if prediction := causes.predict(of_one_turn, gold_emotions):
            yield prediction
