"""A conversation that a model could not analyse. It must never look like one with no emotions."""

from dataclasses import dataclass, fields
from typing import NoReturn, TypeAlias

from emoflow.core.conversation import Analysis, Conversation, Label
from emoflow.core.errors import ModelError, short_repr


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure(Conversation):
    """`error` gives the reason. Reading its labels, such as `triplets`, raises ModelError."""

    @property
    def triplets(self) -> NoReturn:
        raise self.as_error()

    @property
    def emotions(self) -> NoReturn:
        raise self.as_error()

    @property
    def flow(self) -> NoReturn:
        raise self.as_error()

    @property
    def triage(self) -> NoReturn:
        raise self.as_error()

    @property
    def moments(self) -> NoReturn:
        raise self.as_error()

    def as_error(self) -> ModelError:
        return ModelError(f"conversation {short_repr(self.id)} was not analysed: {self.error}")


Result: TypeAlias = Analysis | Failure


def build_failure(conversation: Conversation, model: str, reason: str) -> Failure:
    """The input's own labels are removed, so that nobody mistakes them for the model's."""
    return Failure(
        id=conversation.id,
        source=conversation.source,
        model=model,
        meta=conversation.meta,
        extra=conversation.extra,
        utterances=tuple(u.with_label(Label()) for u in conversation.utterances),
        error=reason,
    )


def as_result(record: Conversation) -> Result:
    """Turn a record that was read back into a result. One without triplets is a Failure."""
    if isinstance(record, Analysis):
        return record
    return Failure(**{field.name: getattr(record, field.name) for field in fields(record)})
