"""Temperature scaling, so that a confidence of 0.7 is right about seven times in ten."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats, Reading
from emoflow.encoder.pieces import Vocabulary
from emoflow.models.labels import LabelSet
from emoflow.training.encoder.examples import examples
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.readings import Readings
from emoflow.training.encoder.targets import gold_lesson

log = logging.getLogger(__name__)

# Bounded, since a small valid split on which the model is always right would ask for certainty.
_TEMPERATURES = np.geomspace(0.5, 4, 151)
_LEAST = 1e-7

_Outcome = tuple[Floats, NDArray[np.bool_]]
"""Probabilities, and which of them are of a right answer."""


@torch.no_grad()
def calibrate(
    network: TorchNetwork,
    valid: Sequence[Analysis],
    readings: Sequence[Readings],
    vocabulary: Vocabulary,
    layout: Layout,
    labels: LabelSet,
) -> list[Readings]:
    """Divide the emotion and cause heads by their temperatures. No ranking within one changes.

    It gives the readings that the network would now make, which spares a pass over the split.
    """
    emotions: list[_Outcome] = []
    causes: list[_Outcome] = []
    for analysis, own in zip(valid, readings, strict=True):
        lesson = gold_lesson(analysis, labels)
        given = own.by_utterance(labels)
        emotions += [(given[id], lesson.targets.allowed[id - 1]) for id in given]
        found = examples(lesson, vocabulary, layout)
        for example, (_, reading) in zip(found, own.windows, strict=True):
            if example.pairs:
                felt, cause, relations, is_cause = np.array([p[:4] for p in example.pairs]).T
                links = network.link(reading.as_emotion[felt], reading.as_cause[cause], relations)
                both = np.stack([1 - links.probabilities, links.probabilities], axis=1)
                causes += zip(both, np.eye(2, dtype=bool)[is_cause], strict=True)
    _scale(network, "cause", causes)
    divisor = _scale(network, "emotion", emotions)
    return [
        Readings(own.conversation, [(w, _rescaled(reading, divisor)) for w, reading in own.windows])
        for own in readings
    ]


def _scale(network: TorchNetwork, head: str, outcomes: Sequence[_Outcome]) -> float:
    if not outcomes:
        return 1.0
    divisor = temperature(*map(np.array, zip(*outcomes, strict=True)))
    log.info("the %s head's temperature is %.2f", head, divisor)
    for parameter in network.heads.get_submodule(head).parameters():
        parameter.div_(divisor)
    return divisor


def _rescaled(reading: Reading, divisor: float) -> Reading:
    emotions = reading.emotions ** (1 / divisor)
    return reading._replace(emotions=emotions / emotions.sum(axis=1, keepdims=True))


def temperature(probabilities: Floats, is_right: NDArray[np.bool_]) -> float:
    """The divisor of the logits under which the right labels are likeliest."""
    logits = np.log(np.maximum(probabilities, _LEAST))

    def surprise(divisor: float) -> float:
        scaled = logits / divisor
        right = np.logaddexp.reduce(np.where(is_right, scaled, -np.inf), axis=1)
        return float((np.logaddexp.reduce(scaled, axis=1) - right).sum())

    return float(min(_TEMPERATURES, key=surprise))
