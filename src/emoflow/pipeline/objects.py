"""The objects that Python callers pass: what is accepted, and the right call for the rest."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import wraps
from os import PathLike
from typing import Any, ParamSpec

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Utterance, content_id
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Result, as_result
from emoflow.core.record import from_record, to_record
from emoflow.formats.options import ReadOptions
from emoflow.pipeline.inputs import read_source

P = ParamSpec("P")

_ONE_CONVERSATION = 'emoflow.analyze([("Ana", "Hello"), ("Bo", "Hi")], model)'
_MANY_CONVERSATIONS = "emoflow.load().analyze(emoflow.read(source))"


@dataclass(frozen=True)
class CheckedModel:
    """A model of any family, which checks that it is given conversations."""

    model: Analyzer

    @property
    def name(self) -> str:
        return self.model.name

    def analyze(self, conversations: Conversation | Iterable[Conversation]) -> Iterator[Result]:
        return self.model.analyze(as_conversations(conversations))


def with_checked_input(load: Callable[P, Analyzer]) -> Callable[P, Analyzer]:
    """`load`, with the same arguments, for a caller who may give its model anything."""

    @wraps(load)
    def load_checked(*arguments: P.args, **keywords: P.kwargs) -> Analyzer:
        return CheckedModel(load(*arguments, **keywords))

    return load_checked


def as_conversations(given: object) -> Iterable[Conversation]:
    """One conversation or many, each as an object or as a record. A list is checked at once."""
    if isinstance(given, Conversation | Mapping):
        return [_as_conversation(given)]
    if _is_path(given) or _is_table(given) or not isinstance(given, Iterable):
        raise InputError(
            f"conversations were expected, not a {type(given).__name__}; open a file or a table"
            f" with `read` first, as in {_MANY_CONVERSATIONS}"
        )
    conversations = map(_as_conversation, given)
    return list(conversations) if isinstance(given, list | tuple) else conversations


def as_results(given: object) -> Iterator[Result]:
    """As `as_conversations`, where each must have been analysed or labelled."""
    for conversation in as_conversations(given):
        if not isinstance(conversation, Analysis) and not conversation.error:
            raise InputError(
                f"conversation {short_repr(conversation.id)} has no labels; analyse it first,"
                " as in emoflow.load().analyze(conversations)"
            )
        yield as_result(conversation)


def as_one_conversation(given: object) -> Conversation:
    """From a list of turns, a table with a row for each turn, a record or a Conversation."""
    if isinstance(given, Conversation) or _is_record(given):
        return _as_conversation(given)
    if _is_table(given):
        return _only_one(list(read_source(given, ReadOptions(gap=None))))
    if _is_path(given) or isinstance(given, Mapping) or not isinstance(given, Iterable):
        raise InputError(
            f"give a list of turns, as in {_ONE_CONVERSATION}; for a file, use"
            f" {_MANY_CONVERSATIONS}"
        )
    turns = list(given)
    if turns and all(isinstance(turn, Conversation) or _is_record(turn) for turn in turns):
        return _only_one([_as_conversation(turn) for turn in turns])
    utterances = [_utterance_record(turn, position) for position, turn in enumerate(turns, 1)]
    return from_record({"utterances": utterances})


def _as_conversation(item: Any) -> Conversation:
    if isinstance(item, Conversation):
        return item
    if _is_record(item):
        return from_record(dict(item))
    raise InputError(
        f"a conversation was expected, not a {type(item).__name__}; for a list of turns use"
        f" {_ONE_CONVERSATION}, and for rows or a file {_MANY_CONVERSATIONS}"
    )


def _only_one(conversations: list[Conversation]) -> Conversation:
    if len(conversations) != 1:
        raise InputError(
            f"`analyze` takes one conversation, and this holds {len(conversations):,}; use"
            f" {_MANY_CONVERSATIONS}"
        )
    return conversations[0]


def _utterance_record(turn: object, position: int) -> dict[str, Any]:
    match turn:
        case str():
            return {"text": turn}
        case Mapping():
            return dict(turn)
        case [speaker, text]:
            return {"speaker": speaker, "text": text}
        case Utterance():
            alone = (replace(turn, id=1),)
            (record,) = to_record(Conversation(id=content_id(alone), utterances=alone))[
                "utterances"
            ]
            return dict(record, id=position)
    raise InputError(f'turn {position} cannot be read; give a pair such as ("Ana", "Hello")')


def _is_record(given: object) -> bool:
    return isinstance(given, Mapping) and "utterances" in given


def _is_path(given: object) -> bool:
    return isinstance(given, str | bytes | PathLike)


def _is_table(given: object) -> bool:
    """A pandas or Polars data frame, or an Arrow table."""
    return hasattr(given, "columns")
