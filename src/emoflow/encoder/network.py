"""The network's interface. ONNX Runtime implements it for inference, and PyTorch for training."""

from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from emoflow.encoder.manifest import Layout
from emoflow.encoder.pieces import Piece
from emoflow.encoder.windows import Window

Floats: TypeAlias = NDArray[np.float32]


class EncoderOutput(NamedTuple):
    """The result of one forward pass over a window."""

    emotions: Floats
    """[piece, label] probabilities."""
    as_emotion: Floats
    """[piece, width]: the piece as the one that shows an emotion."""
    as_cause: Floats
    """[piece, width]: the piece as a cause."""
    span_keys: Floats
    """[token, 2 × span width]: the token as a start, then as an end."""


class PairScores(NamedTuple):
    """The pair head's output for each (emotion, cause) pair."""

    probabilities: Floats
    """[pair]: P(cause | there is an emotion)."""
    span_queries: Floats
    """[pair, 2 × span width]: their products with the cause's keys score starts and ends."""


class Network(Protocol):
    def encode(self, window: Window) -> EncoderOutput: ...

    def score_pairs(
        self, as_emotion: Floats, as_cause: Floats, relations: NDArray[np.int64]
    ) -> PairScores: ...


_SPEAKER_RELATIONS = 3


def relation_count(layout: Layout) -> int:
    return _SPEAKER_RELATIONS * (layout.max_cause_before + layout.max_cause_after + 1)


def relation(emotional: Piece, cause: Piece, pieces_back: int, layout: Layout) -> int:
    """The pair head's index for a distance and for other, same or unknown speakers."""
    distance = min(max(pieces_back, -layout.max_cause_after), layout.max_cause_before)
    speakers = (emotional.utterance.speaker, cause.utterance.speaker)
    speaker_relation = 2 if None in speakers else int(speakers[0] == speakers[1])
    return _SPEAKER_RELATIONS * (distance + layout.max_cause_after) + speaker_relation


def cause_range(utterance_id: int, layout: Layout) -> range:
    """The ids of the utterances that may have caused this one's emotion."""
    return range(utterance_id - layout.max_cause_before, utterance_id + layout.max_cause_after + 1)
