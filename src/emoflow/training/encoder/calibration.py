"""Temperature scaling, so that a confidence of 0.7 is right about seven times in ten."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import Floats
from emoflow.encoder.pieces import Vocabulary
from emoflow.training.encoder.examples import examples, gold_targets
from emoflow.training.encoder.network import TorchNetwork

log = logging.getLogger(__name__)

# Bounded, since a small valid split on which the model is always right would ask for certainty.
_TEMPERATURES = np.geomspace(0.5, 4, 151)
_LEAST = 1e-7


@torch.no_grad()
def calibrate(
    network: TorchNetwork, valid: Sequence[Analysis], vocabulary: Vocabulary, layout: Layout
) -> None:
    """Divide the emotion and cause heads by their temperatures. No ranking within one changes."""
    emotions: list[tuple[Floats, int]] = []
    causes: list[tuple[Floats, int]] = []
    network.eval()
    for analysis in valid:
        for example in examples(analysis, gold_targets(analysis), vocabulary, layout):
            reading = network.read(example.window)
            given = reading.emotions[list(example.window.scored)]
            emotions += zip(given, example.targets.argmax(1), strict=True)
            if example.pairs:
                felt, cause, relations, is_cause = np.array([p[:4] for p in example.pairs]).T
                links = network.link(reading.as_emotion[felt], reading.as_cause[cause], relations)
                both = np.stack([1 - links.probabilities, links.probabilities], axis=1)
                causes += zip(both, is_cause, strict=True)
    for name, outcomes in (("emotion", emotions), ("cause", causes)):
        if outcomes:
            found = temperature(*map(np.array, zip(*outcomes, strict=True)))
            log.info("the %s head's temperature is %.2f", name, found)
            for parameter in network.heads.get_submodule(name).parameters():
                parameter.div_(found)


def temperature(probabilities: Floats, labels: NDArray[np.int64]) -> float:
    """The divisor of the logits under which the right labels are likeliest."""
    logits = np.log(np.maximum(probabilities, _LEAST))

    def surprise(divisor: float) -> float:
        scaled = logits / divisor
        right = scaled[np.arange(len(labels)), labels]
        return float((np.logaddexp.reduce(scaled, axis=1) - right).sum())

    return float(min(_TEMPERATURES, key=surprise))
