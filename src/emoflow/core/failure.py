"""A conversation that a model could not analyse. It must never pass for one with no emotions."""

from dataclasses import dataclass, fields
from typing import NoReturn, TypeAlias

from emoflow.core.conversation import Analysis, Conversation, Label
from emoflow.core.errors import ModelError, short_repr


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure(Conversation):
    """`error` says why. Asking for what an Analysis has raises ModelError."""

    @property
    def triplets(self) -> NoReturn:
        raise self.as_error()

    @property
    def emotions(self) -> NoReturn:
        raise self.as_error()

    @property
    def flow(self) -> NoReturn:
        raise self.as_error()

    def as_error(self) -> ModelError:
        return ModelError(f"conversation {short_repr(self.id)} was not analysed: {self.error}")


Result: TypeAlias = Analysis | Failure


def build_failure(conversation: Conversation, model: str, reason: str) -> Failure:
    """Any labels that it came with are left behind, so that none is taken for the model's."""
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
    """A result that was read back from its record."""
    if isinstance(record, Analysis):
        return record
    return Failure(**{field.name: getattr(record, field.name) for field in fields(record)})
