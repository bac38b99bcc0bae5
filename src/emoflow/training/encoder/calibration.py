"""Temperature scaling, so that a confidence of 0.7 is right about seven times in ten."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.labels import LabelSet
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.encoder.examples import examples
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.readings import Readings
from emoflow.training.encoder.targets import gold_lesson

log = logging.getLogger(__name__)

# Bounded, since a small valid split on which the model is always right would ask for certainty.
_TEMPERATURES = np.geomspace(0.5, 4, 151)
_LEAST = 1e-7


@torch.no_grad()
def calibrate(
    network: TorchNetwork,
    valid: Sequence[Analysis],
    readings: Sequence[Readings],
    vocabulary: Vocabulary,
    layout: Layout,
    labels: LabelSet,
) -> None:
    """Divide the emotion and cause heads by their temperatures. No ranking within one changes."""
    emotions: list[tuple[Floats, NDArray[np.bool_]]] = []
    causes: list[tuple[Floats, NDArray[np.bool_]]] = []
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
    for name, outcomes in (("emotion", emotions), ("cause", causes)):
        if outcomes:
            divisor = temperature(*map(np.array, zip(*outcomes, strict=True)))
            log.info("the %s head's temperature is %.2f", name, divisor)
            for parameter in network.heads.get_submodule(name).parameters():
                parameter.div_(divisor)


def temperature(probabilities: Floats, is_right: NDArray[np.bool_]) -> float:
    """The divisor of the logits under which the right labels are likeliest."""
    logits = np.log(np.maximum(probabilities, _LEAST))

    def surprise(divisor: float) -> float:
        scaled = logits / divisor
        right = np.logaddexp.reduce(np.where(is_right, scaled, -np.inf), axis=1)
        return float((np.logaddexp.reduce(scaled, axis=1) - right).sum())

    return float(min(_TEMPERATURES, key=surprise))
