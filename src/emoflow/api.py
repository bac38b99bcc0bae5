"""Reading input, loading a model, and the one-line form of analysis."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from functools import cache
from os import PathLike, fspath
from typing import Any

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.errors import InputError
from emoflow.core.failure import Failure
from emoflow.core.record import from_record
from emoflow.datasets import splits
from emoflow.formats import reading
from emoflow.formats.document import Document
from emoflow.formats.options import GAP, ReadOptions, parse_gap
from emoflow.formats.tables import json_rows
from emoflow.media.options import DEFAULT_WHISPER, TranscriptionOptions
from emoflow.media.recordings import find_recordings, read_recordings
from emoflow.models.families import load

Turn = tuple[str | None, str] | str | Mapping[str, Any]


def read(
    source: str | PathLike[str] | Iterable[Mapping[str, Any]] | Any,
    *,
    format: str | None = None,
    gap: str | timedelta | None = GAP,
    date_order: str | None = None,
    text_column: str | None = None,
    speaker_column: str | None = None,
    conversation_column: str | None = None,
    time_column: str | None = None,
    role_column: str | None = None,
    speaker_roles: Mapping[str, str] | None = None,
    speakers: int | None = None,
    rttm: str | PathLike[str] | None = None,
    language: str | None = None,
    whisper: str = DEFAULT_WHISPER,
) -> Iterator[Conversation]:
    """The conversations in a file, a folder, a zip, a data frame or an iterable of dicts.

    The format is recognised from the content. One that comes with triplets is an Analysis.
    The last four keywords are for recordings.
    """
    options = ReadOptions(
        format=format,
        gap=parse_gap(gap),
        date_order=date_order,
        text_column=text_column,
        speaker_column=speaker_column,
        conversation_column=conversation_column,
        time_column=time_column,
        role_column=role_column,
        speaker_roles=speaker_roles or {},
    )
    if isinstance(source, str | PathLike):
        if paths := find_recordings(fspath(source), options):
            how = TranscriptionOptions(
                speakers=speakers, rttm=rttm, language=language, whisper=whisper
            )
            return read_recordings(paths, options, how)
        return splits.load(fspath(source), options)
    return reading.read_document(json_rows.as_document(source, Document("rows", b"", options)))


def analyze(turns: Iterable[Turn], *, model: Analyzer | None = None) -> Analysis:
    """Analyse one conversation, with the default model unless given one from `load`.

    A turn is a (speaker, text) pair, a text alone, or an utterance as the record spells it.
    """
    if isinstance(turns, str | bytes | Mapping) or not isinstance(turns, Iterable):
        raise InputError('give a list of turns, such as [("Ana", "Hello")]; `read` opens files')
    utterances = [_utterance(turn, position) for position, turn in enumerate(turns, 1)]
    conversation = from_record({"utterances": utterances})
    (result,) = (model or _default_model()).analyze([conversation])
    if isinstance(result, Failure):
        raise result.as_error()
    return result


@cache
def _default_model() -> Analyzer:
    return load()


def _utterance(turn: object, position: int) -> dict[str, Any]:
    match turn:
        case str():
            return {"text": turn}
        case Mapping():
            return dict(turn)
        case [speaker, text]:
            return {"speaker": speaker, "text": text}
    raise InputError(f'turn {position} cannot be read; give a pair such as ("Ana", "Hello")')
