"""The joint loss of a batch: emotions, cause links and cause spans."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from emoflow.core.conversation import Analysis
from emoflow.core.emotions import LABELS
from emoflow.training.encoder.examples import Example, Pair
from emoflow.training.encoder.network import Heads, TorchNetwork
from emoflow.training.encoder.policy import policy_loss
from emoflow.training.recipe import Recipe, Rewards

# The CPU's bf16 kernels are compiled and kept for each shape, so lengths come from a small set.
_LENGTH_STEP = 8


class Objective(NamedTuple):
    label_weights: list[float]
    cause_weight: float
    span_weight: float
    rewards: Rewards | None

    @classmethod
    def of(cls, recipe: Recipe, train_set: Sequence[Analysis]) -> "Objective":
        """Rare emotions weigh more, and an average utterance still weighs 1."""
        schedule = recipe.train
        counts = Counter(emotion for analysis in train_set for emotion in analysis.emotions)
        weights = {label: max(counts[label], 1) ** -schedule.class_balance for label in LABELS}
        mean = sum(weights[label] * count for label, count in counts.items()) / counts.total()
        scaled = [weights[label] / mean for label in LABELS]
        return cls(scaled, schedule.cause_weight, schedule.span_weight, recipe.rewards or None)


def batch_loss(network: TorchNetwork, batch: Sequence[Example], objective: Objective) -> Tensor:
    """The weighted sum of the losses, per scored piece."""
    longest = max(len(example.window.ids) for example in batch)
    padding = network.config.pad_token_id
    ids = torch.full((len(batch), longest + -longest % _LENGTH_STEP), padding)
    for row, example in zip(ids, batch, strict=True):
        row[: len(example.window.ids)] = torch.from_numpy(example.window.ids)
    ids = ids.to(network.device)
    encoded = network.encode(ids, ids != padding)
    losses = [
        _window_loss(network.heads, tokens[: len(example.window.ids)], example, objective)
        for tokens, example in zip(encoded, batch, strict=True)
    ]
    return torch.stack(losses).sum() / sum(len(example.targets) for example in batch)


def _window_loss(heads: Heads, tokens: Tensor, example: Example, objective: Objective) -> Tensor:
    def tensor(values: object) -> Tensor:
        return torch.tensor(values, device=tokens.device)

    def linked(pairs: Sequence[Pair]) -> tuple[Tensor, Tensor]:
        felt, cause, relations = tensor([pair[:3] for pair in pairs]).T
        return heads.link(as_emotion[felt], as_cause[cause], relations)

    window = example.window
    logits, as_emotion, as_cause, keys = heads.read(tokens, tensor(window.pooling()))
    logits = logits[list(window.scored)]
    targets, weights = tensor(example.targets), tensor(objective.label_weights)
    loss = cross_entropy(logits, targets, weights, reduction="sum")

    if pairs := example.pairs:
        cause_logits, queries = linked(pairs)
        is_cause = tensor([float(pair.is_cause) for pair in pairs])
        cause_loss = binary_cross_entropy_with_logits(cause_logits, is_cause, reduction="sum")
        loss = loss + objective.cause_weight * cause_loss
        for index, pair in enumerate(pairs):
            if pair.span:
                own = window.text_tokens(pair.cause)
                ends = (keys[own] * queries[index]).unflatten(1, (2, -1)).sum(2).T
                span_loss = cross_entropy(ends, tensor(pair.span) - own.start, reduction="sum")
                loss = loss + objective.span_weight * span_loss

    if rewards := objective.rewards:
        loss = rewards.label_weight * loss
        if example.candidates:
            loss = loss + policy_loss(logits, linked(example.candidates)[0], example, rewards)
    return loss
