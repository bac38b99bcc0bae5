"""A network's outputs for whole conversations, computed in batches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from emoflow.core.conversation import Conversation
from emoflow.encoder.decoding import most_emotional
from emoflow.encoder.manifest import Layout
from emoflow.encoder.network import EncoderOutput, Floats
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.models.labels import LabelSet
from emoflow.training.encoder.network import TorchNetwork

_CONVERSATIONS_AT_ONCE = 1000


class ConversationOutputs(NamedTuple):
    conversation: Conversation
    windows: list[tuple[Window, EncoderOutput]]

    def by_utterance(self, labels: LabelSet) -> dict[int, Floats]:
        """For each utterance that has text, the probabilities of its most emotional piece."""
        pieces = defaultdict(list)
        for window, output in self.windows:
            for index in window.scored:
                pieces[window.pieces[index].utterance.id].append(output.emotions[index])
        return {
            id: own[most_emotional(np.stack(own) @ labels.to_emotions)]
            for id, own in pieces.items()
        }


def encode_all(
    network: TorchNetwork,
    conversations: Sequence[Conversation],
    vocabulary: Vocabulary,
    layout: Layout,
) -> Iterator[ConversationOutputs]:
    network.eval()
    for first in range(0, len(conversations), _CONVERSATIONS_AT_ONCE):
        some = conversations[first : first + _CONVERSATIONS_AT_ONCE]
        each = [list(windows(conversation.utterances, vocabulary, layout)) for conversation in some]
        outputs = iter(network.encode_many([window for own in each for window in own]))
        for conversation, own in zip(some, each, strict=True):
            yield ConversationOutputs(conversation, [(window, next(outputs)) for window in own])
