"""ECFlow's group-relative policy gradient, for a model that generates nothing.

The heads define a distribution over sets of triplets: each utterance draws a label, and one with
an emotion draws each cause apart. A whole group is therefore sampled from one pass. Each group
gives one update, so the ratio that GRPO clips is always 1 and needs no term here.
"""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.core.matching import Link
from emoflow.core.rewards import reward_terms, total_reward
from emoflow.training.encoder.examples import Example
from emoflow.training.recipe import Rewards

_NEUTRAL = LABELS.index(NEUTRAL)


def policy_loss(
    emotion_logits: Tensor, cause_logits: Tensor, example: Example, settings: Rewards
) -> Tensor:
    """The loss of one window. The rewards treat it as a conversation, and pieces as utterances.

    `emotion_logits` has a row for each scored piece, and `cause_logits` one for each candidate.
    """
    emotions = (emotion_logits / settings.temperature).log_softmax(-1)
    causes = cause_logits / settings.temperature
    rows = [pair.emotional - example.window.scored.start for pair in example.candidates]
    labels = emotions.detach().exp().multinomial(settings.group_size, replacement=True)
    is_felt = labels[rows] != _NEUTRAL
    is_cause = torch.rand(is_felt.shape, device=causes.device) < causes.detach().sigmoid()[:, None]
    of_causes = logsigmoid(torch.where(is_cause, causes[:, None], -causes[:, None]))
    log_probabilities = emotions.gather(1, labels).sum(0) + (of_causes * is_felt).sum(0)

    speakers = [piece.utterance.speaker for piece in example.window.pieces]
    gold = _links(example, [pair.emotion if pair.is_cause else None for pair in example.candidates])
    rewards = []
    for drawn, kept in zip(labels[rows].T.tolist(), (is_felt & is_cause).T.tolist(), strict=True):
        found = [LABELS[label] if keep else None for label, keep in zip(drawn, kept, strict=True)]
        terms = reward_terms(speakers, gold, _links(example, found))
        rewards.append(total_reward(terms, settings.weights))
    group = causes.new_tensor(rewards)
    advantages = (group - group.mean()) / (group.std() + 1e-4)
    return -(advantages * log_probabilities).mean()


def _links(example: Example, emotions: list[str | None]) -> list[Link]:
    """The candidates that are given an emotion, with their pieces counted from 1."""
    pairs = zip(example.candidates, emotions, strict=True)
    return [Link(pair.emotional + 1, pair.cause + 1, emotion) for pair, emotion in pairs if emotion]
