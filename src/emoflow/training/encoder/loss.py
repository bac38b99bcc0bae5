"""The joint loss of a batch: emotions, cause links and cause spans."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from emoflow.training.encoder.examples import Example
from emoflow.training.encoder.network import Heads, TorchNetwork
from emoflow.training.recipe import Schedule

# The CPU's bf16 kernels are compiled and kept for each shape, so lengths come from a small set.
_LENGTH_STEP = 8


def batch_loss(network: TorchNetwork, batch: Sequence[Example], schedule: Schedule) -> Tensor:
    """The weighted sum of the three losses, per scored piece."""
    longest = max(len(example.window.ids) for example in batch)
    padding = network.config.pad_token_id
    ids = torch.full((len(batch), longest + -longest % _LENGTH_STEP), padding)
    for row, example in zip(ids, batch, strict=True):
        row[: len(example.window.ids)] = torch.from_numpy(example.window.ids)
    ids = ids.to(network.device)
    encoded = network.encode(ids, ids != padding)
    losses = [
        _window_loss(network.heads, tokens[: len(example.window.ids)], example, schedule)
        for tokens, example in zip(encoded, batch, strict=True)
    ]
    return torch.stack(losses).sum() / sum(len(example.labels) for example in batch)


def _window_loss(heads: Heads, tokens: Tensor, example: Example, schedule: Schedule) -> Tensor:
    def tensor(values: object) -> Tensor:
        return torch.tensor(values, device=tokens.device)

    window = example.window
    logits, as_emotion, as_cause, keys = heads.read(tokens, tensor(window.pooling()))
    loss = cross_entropy(logits[list(window.scored)], tensor(example.labels), reduction="sum")
    if not example.pairs:
        return loss

    felt, cause, relations, is_cause = tensor([pair[:4] for pair in example.pairs]).T
    cause_logits, queries = heads.link(as_emotion[felt], as_cause[cause], relations)
    cause_loss = binary_cross_entropy_with_logits(cause_logits, is_cause.float(), reduction="sum")
    loss = loss + schedule.cause_weight * cause_loss

    for index, pair in enumerate(example.pairs):
        if pair.span:
            own = window.text_tokens(pair.cause)
            ends = (keys[own] * queries[index]).unflatten(1, (2, -1)).sum(2).T
            span_loss = cross_entropy(ends, tensor(pair.span) - own.start, reduction="sum")
            loss = loss + schedule.span_weight * span_loss
    return loss
