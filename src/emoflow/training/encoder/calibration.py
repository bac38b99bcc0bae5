"""Temperature scaling, so that a confidence of 0.7 is right about seven times in ten."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from emoflow.core.conversation import Analysis
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import EncoderOutput, Floats
from emoflow.models.labels import LabelSet
from emoflow.training.encoder.examples import examples_of_windows
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.outputs import ConversationOutputs
from emoflow.training.encoder.targets import with_gold_targets

log = logging.getLogger(__name__)

# Bounded: on a small valid split where the model is always right, the best temperature is 0.
_TEMPERATURES = np.geomspace(0.5, 4, 151)
_MIN_PROBABILITY = 1e-7

_Outcome = tuple[Floats, NDArray[np.bool_]]
"""Probabilities, and a mask of the right labels."""


@torch.no_grad()
def calibrate(
    network: TorchNetwork,
    valid: Sequence[Analysis],
    outputs: Sequence[ConversationOutputs],
    layout: Layout,
    labels: LabelSet,
) -> list[ConversationOutputs]:
    """Divide the emotion and cause heads by their temperatures. No ranking within one changes.

    Returns the outputs that the network would now give, which saves a pass over the split.
    """
    emotions: list[_Outcome] = []
    causes: list[_Outcome] = []
    for analysis, own in zip(valid, outputs, strict=True):
        item = with_gold_targets(analysis, labels)
        given = own.by_utterance(labels)
        emotions += [(given[id], item.targets.allowed[id - 1]) for id in given]
        found = examples_of_windows(item, (window for window, _ in own.windows), layout)
        for example, (_, output) in zip(found, own.windows, strict=True):
            if example.pairs:
                emotional, cause, relations, is_cause = np.array([p[:4] for p in example.pairs]).T
                links = network.score_pairs(
                    output.as_emotion[emotional], output.as_cause[cause], relations
                )
                both = np.stack([1 - links.probabilities, links.probabilities], axis=1)
                causes += zip(both, np.eye(2, dtype=bool)[is_cause], strict=True)
    _scale(network, "cause", causes)
    divisor = _scale(network, "emotion", emotions)
    return [
        ConversationOutputs(
            own.conversation, [(w, _rescaled(output, divisor)) for w, output in own.windows]
        )
        for own in outputs
    ]


def _scale(network: TorchNetwork, head: str, outcomes: Sequence[_Outcome]) -> float:
    if not outcomes:
        return 1.0
    divisor = temperature(*map(np.array, zip(*outcomes, strict=True)))
    log.info("the %s head's temperature is %.2f", head, divisor)
    for parameter in network.heads.get_submodule(head).parameters():
        parameter.div_(divisor)
    return divisor


def _rescaled(output: EncoderOutput, divisor: float) -> EncoderOutput:
    return output._replace(emotions=with_temperature(output.emotions, divisor))


def with_temperature(probabilities: Floats, divisor: float) -> Floats:
    """The probabilities, along the last axis, that the logits divided by `divisor` would give."""
    raised = probabilities ** (1 / divisor)
    normalised: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return normalised


def temperature(probabilities: Floats, is_right: NDArray[np.bool_]) -> float:
    """The divisor of the logits under which the right labels are likeliest."""
    logits = np.log(np.maximum(probabilities, _MIN_PROBABILITY))

    def log_loss(divisor: float) -> float:
        scaled = logits / divisor
        right = np.logaddexp.reduce(np.where(is_right, scaled, -np.inf), axis=1)
        return float((np.logaddexp.reduce(scaled, axis=1) - right).sum())

    return float(min(_TEMPERATURES, key=log_loss))
