"""Finding only the causes, when the input already gives the emotions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Label, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Failure, Result

GOLD_EMOTIONS_SUFFIX = "+gold-emotions"
"""Added to the model's name, so that nobody mistakes the result for one with predicted emotions."""


@dataclass(frozen=True)
class GivenEmotions:
    finder: Analyzer
    """A model that was loaded to use each utterance's given `emotion`."""

    @property
    def name(self) -> str:
        return self.finder.name + GOLD_EMOTIONS_SUFFIX

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        for result in self.finder.analyze(map(with_emotions, conversations)):
            yield replace(result, model=self.name)


def with_emotions(conversation: Conversation) -> Conversation:
    """Give every utterance a label. Unlabelled ones are neutral, but at least one needs a label."""
    if isinstance(conversation, Analysis):
        labels = conversation.emotions
    elif any(u.emotion for u in conversation.utterances) and not isinstance(conversation, Failure):
        labels = tuple(u.emotion or NEUTRAL for u in conversation.utterances)
    else:
        raise InputError(
            f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
            ' gives no emotions; add "emotion" to its utterances, or leave out --gold-emotions'
        )
    pairs = zip(conversation.utterances, labels, strict=True)
    return replace(conversation, utterances=tuple(replace(u, emotion=e) for u, e in pairs))


def given_label(utterance: Utterance) -> Label:
    return Label(utterance.emotion or NEUTRAL, feeling=utterance.feeling)


def apply_given_labels(given: Conversation, analysis: Analysis) -> Analysis:
    """Replace the predicted labels with the given ones. Neutral utterances lose their causes."""
    triplets = {
        (t.emotion_id, t.cause_id): replace(t, emotion=emotion)
        for t in analysis.triplets
        if (emotion := given.utterance(t.emotion_id).emotion or NEUTRAL) != NEUTRAL
    }
    utterances = tuple(u.with_label(given_label(u)) for u in given.utterances)
    return replace(analysis, utterances=utterances, triplets=tuple(triplets.values()))
