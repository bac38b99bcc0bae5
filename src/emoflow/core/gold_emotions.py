"""Finding only the causes, of emotions that the input gives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Label, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Failure, Result

GOLD_EMOTIONS_SUFFIX = "+gold-emotions"
"""Ends the model's name, so that such a result never passes for one of the whole task."""


@dataclass(frozen=True)
class GivenEmotions:
    finder: Analyzer
    """A model that was loaded to go by each utterance's `emotion`."""

    @property
    def name(self) -> str:
        return self.finder.name + GOLD_EMOTIONS_SUFFIX

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        for result in self.finder.analyze(map(with_emotions, conversations)):
            yield replace(result, model=self.name)


def with_emotions(conversation: Conversation) -> Conversation:
    """With a label on every utterance. Beside labelled ones, one that has none is neutral."""
    if isinstance(conversation, Analysis):
        labels = conversation.emotions
    elif any(u.emotion for u in conversation.utterances) and not isinstance(conversation, Failure):
        labels = tuple(u.emotion or NEUTRAL for u in conversation.utterances)
    else:
        raise InputError(
            f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
            " gives no"
            ' emotions; add "emotion" to its utterances, or leave out --gold-emotions'
        )
    pairs = zip(conversation.utterances, labels, strict=True)
    return replace(conversation, utterances=tuple(replace(u, emotion=e) for u, e in pairs))


def given_label(utterance: Utterance) -> Label:
    return Label(utterance.emotion or NEUTRAL, feeling=utterance.feeling)


def apply_given_labels(given: Conversation, analysis: Analysis) -> Analysis:
    """The analysis under the given labels. A cause of what is given as neutral is dropped."""
    triplets = {
        (t.emotion_id, t.cause_id): replace(t, emotion=emotion)
        for t in analysis.triplets
        if (emotion := given.utterance(t.emotion_id).emotion or NEUTRAL) != NEUTRAL
    }
    utterances = tuple(u.with_label(given_label(u)) for u in given.utterances)
    return replace(analysis, utterances=utterances, triplets=tuple(triplets.values()))
