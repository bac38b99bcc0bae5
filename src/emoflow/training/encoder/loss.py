"""The joint loss of a batch: emotions, cause links and cause spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from emoflow.encoder.network import Floats
from emoflow.models.labels import LabelSet
from emoflow.training.encoder.examples import Example, Pair
from emoflow.training.encoder.network import BatchOutput, TorchNetwork
from emoflow.training.encoder.policy import policy_loss
from emoflow.training.encoder.targets import TrainingItem
from emoflow.training.recipe import Recipe, Rewards

_PairInBatch = tuple[int, Pair]
"""A pair, with its window's row in the batch."""


class Objective(NamedTuple):
    labels: LabelSet
    label_weights: Floats
    cause_weight: float
    span_weight: float
    rewards: Rewards | None

    @classmethod
    def of(cls, recipe: Recipe, items: Sequence[TrainingItem]) -> "Objective":
        """Rare labels weigh more, and an average utterance still weighs 1."""
        schedule = recipe.train
        allowed = np.concatenate([item.targets.allowed for item in items])
        counts = (allowed / allowed.sum(axis=1, keepdims=True)).sum(axis=0)
        weights = np.maximum(counts, 1) ** -schedule.class_balance
        weights = (weights / np.average(weights, weights=counts)).astype(np.float32)
        rewards = recipe.rewards or None
        return cls(
            recipe.model.labels, weights, schedule.cause_weight, schedule.span_weight, rewards
        )


def batch_loss(network: TorchNetwork, batch: Sequence[Example], objective: Objective) -> Tensor:
    """The weighted sum of the losses, per scored piece."""
    output = network.encode_batch([example.window for example in batch])
    loss, is_chosen = _emotion_loss(output.logits, batch, objective)
    if pairs := [(row, pair) for row, example in enumerate(batch) for pair in example.pairs]:
        loss = loss + _cause_loss(network, output, batch, pairs, is_chosen, objective)
    if rewards := objective.rewards:
        loss = rewards.label_weight * loss
        to_emotions = _tensor(objective.labels.to_emotions, loss)
        emotions = (output.logits.softmax(-1) @ to_emotions).clamp_min(1e-12).log()
        for row, example in enumerate(batch):
            if example.candidates:
                causes, _ = _score_pairs(
                    network, output, [(row, pair) for pair in example.candidates]
                )
                own = emotions[row, list(example.window.scored)]
                loss = loss + policy_loss(own, causes, example, rewards)
    return loss / sum(len(example.window.scored) for example in batch)


def _emotion_loss(
    logits: Tensor, batch: Sequence[Example], objective: Objective
) -> tuple[Tensor, Tensor]:
    """The loss, and a [window, piece] mask of the pieces that it counts.

    Decoding gives a long message the label of its most emotional piece. So one piece counts here
    too, and the calm pieces around one angry sentence are not trained towards anger. Unlike in
    decoding, the gold label is known: the piece is the one where that label is likeliest or, in a
    neutral message, where neutral is least likely.
    """
    places = [(row, index) for row, example in enumerate(batch) for index in example.window.scored]
    numbers: dict[tuple[int, int], int] = {}
    messages = [
        numbers.setdefault((row, batch[row].window.pieces[index].utterance.id), len(numbers))
        for row, index in places
    ]
    rows, indices, message = _tensor([*zip(*places, strict=True), messages], logits)
    allowed = _tensor(np.concatenate([example.targets.allowed for example in batch]), logits)
    teacher = _tensor(np.concatenate([example.targets.from_teacher for example in batch]), logits)
    log_probabilities = logits[rows, indices].log_softmax(-1)

    with torch.no_grad():
        # Where the gold allows several labels, the target follows the model's own probabilities.
        of_allowed = log_probabilities.masked_fill(~allowed, -torch.inf)
        targets = teacher + (1 - teacher.sum(-1, keepdim=True)) * of_allowed.softmax(-1)
        is_neutral = (allowed & _tensor(objective.labels.to_emotions[:, 0] > 0, logits)).any(-1)
        strength = torch.where(is_neutral, -log_probabilities[:, 0], of_allowed.logsumexp(-1))
        strongest = strength.scatter_reduce(0, message, strength, "amax", include_self=False)
        is_chosen = logits.new_zeros(logits.shape[:2])
        is_chosen[rows, indices] = (strength == strongest[message]).float()
    losses = -(targets * log_probabilities * _tensor(objective.label_weights, logits)).sum(-1)
    return (losses * is_chosen[rows, indices]).sum(), is_chosen


def _cause_loss(
    network: TorchNetwork,
    output: BatchOutput,
    batch: Sequence[Example],
    pairs: Sequence[_PairInBatch],
    is_chosen: Tensor,
    objective: Objective,
) -> Tensor:
    logits, queries = _score_pairs(network, output, pairs)
    rows, emotional, is_cause = _tensor(
        [(row, p.emotional, int(p.is_cause)) for row, p in pairs], logits
    ).T
    weights = is_chosen[rows, emotional]
    loss = objective.cause_weight * binary_cross_entropy_with_logits(
        logits, is_cause.float(), weights, reduction="sum"
    )
    spans = []
    for number, (row, pair) in enumerate(pairs):
        if pair.span:
            own = batch[row].window.text_tokens(pair.cause)
            spans.append((number, own.start, own.stop, *pair.span))
    if not spans:
        return loss
    table = _tensor(spans, logits)
    numbers, starts, stops, ends = table[:, 0], table[:, 1:2], table[:, 2:3], table[:, 3:]
    keys = output.span_keys[rows[numbers]]
    scores = (keys * queries[numbers, None]).unflatten(2, (2, -1)).sum(3)
    tokens = torch.arange(scores.shape[1], device=scores.device)
    scores = scores.masked_fill(((tokens < starts) | (tokens >= stops))[..., None], -torch.inf)
    span_losses = cross_entropy(scores, ends, reduction="none").sum(1)
    return loss + objective.span_weight * (span_losses * weights[numbers]).sum()


def _score_pairs(
    network: TorchNetwork, output: BatchOutput, pairs: Sequence[_PairInBatch]
) -> tuple[Tensor, Tensor]:
    places = [(row, pair.emotional, pair.cause, pair.relation) for row, pair in pairs]
    rows, emotional, cause, relations = _tensor(places, output.logits).T
    return network.heads.score_pairs(
        output.as_emotion[rows, emotional], output.as_cause[rows, cause], relations
    )


def _tensor(values: object, like: Tensor) -> Tensor:
    return torch.as_tensor(values).to(like.device, non_blocking=True)
