"""Reading input, loading a model, and the one-line form of analysis."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cache
from numbers import Real
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from emoflow.core.analyzer import Analyzer, SpanFinder
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.errors import InputError, ModelError, shown
from emoflow.core.failure import Failure
from emoflow.core.given import GivenEmotions
from emoflow.core.record import from_record
from emoflow.datasets import splits
from emoflow.extras import require
from emoflow.formats import reading
from emoflow.formats.document import Document
from emoflow.formats.options import GAP, ReadOptions, parse_gap
from emoflow.formats.tables import json_rows
from emoflow.media.options import DEFAULT_WHISPER, TranscriptionOptions
from emoflow.media.recordings import find_recordings, read_recordings

if TYPE_CHECKING:
    from emoflow.encoder.model import EncoderModel
    from emoflow.reasoner.model import Reasoner

DEFAULT_MODEL = "talk-en"
# An encoder's own thresholds are for P(emotion) × P(cause). A given emotion leaves only P(cause).
_CAUSE_THRESHOLD = 0.4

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


def load(
    model: str | Path = DEFAULT_MODEL,
    *,
    device: Literal["auto", "cpu"] = "auto",
    min_confidence: float | None = None,
    llm: str | None = None,
    spans: str | Path | None = DEFAULT_MODEL,
    gold_emotions: bool = False,
    **settings: Any,
) -> Analyzer:
    """A packaged model by its name, a model folder, or the LLM `llm` at a server's URL.

    An encoder's first load downloads its base and prepares it; later ones are offline.
    `min_confidence` takes the place of its thresholds. `spans` names the encoder that finds an
    LLM's cause words, and `settings` say how the LLM is asked. With `gold_emotions`, each
    utterance's own label stands, and only its causes are looked for.
    """
    if device not in ("auto", "cpu"):
        raise ModelError(f"device is {shown(device)}; use 'auto' or 'cpu'")
    if is_url(model) != bool(llm):
        raise ModelError("a server needs both its URL and the name of an LLM there; give both")
    use_gpu = device == "auto"
    if is_llm(model):
        if min_confidence is not None:
            raise ModelError("an LLM gives no confidences; leave out min_confidence")
        found: Analyzer = replace(
            _reasoner(model, llm, spans, settings, use_gpu), gold_emotions=gold_emotions
        )
    else:
        for key in settings:
            raise ModelError(f"{key} is no setting of the encoder {model}; leave it out")
        if min_confidence is not None and not (
            isinstance(min_confidence, Real) and 0 < min_confidence <= 1
        ):
            raise ModelError(
                f"min_confidence is {shown(min_confidence)}; give a number above 0 and at most 1"
            )
        family = _twostep if _is_twostep(model) else _encoder
        found = family(model, use_gpu, min_confidence, gold_emotions)
    return GivenEmotions(found) if gold_emotions else found


def is_url(model: str | Path) -> bool:
    return str(model).lower().startswith(("http://", "https://"))


def is_llm(model: str | Path) -> bool:
    from emoflow.encoder.manifest import packaged_names
    from emoflow.reasoner.folder import holds_llm

    return is_url(model) or (model not in packaged_names() and holds_llm(Path(model)))


def _is_twostep(model: str | Path) -> bool:
    from emoflow.encoder.manifest import family_of, packaged_names
    from emoflow.twostep.manifest import FAMILY

    return model not in packaged_names() and family_of(Path(model)) == FAMILY


def _encoder(
    model: str | Path,
    use_gpu: bool,
    min_confidence: float | None = None,
    gold_emotions: bool = False,
) -> "EncoderModel":
    from emoflow.encoder.manifest import ModelFolder

    folder = ModelFolder.find(model)
    if threshold := min_confidence or (_CAUSE_THRESHOLD if gold_emotions else None):
        folder = folder.with_threshold(threshold)

    from emoflow.encoder import runtime

    return replace(runtime.load(folder, use_gpu=use_gpu), gold_emotions=gold_emotions)


def _twostep(
    model: str | Path, use_gpu: bool, min_confidence: float | None, gold_emotions: bool
) -> Analyzer:
    from emoflow.twostep.manifest import TwoStepFolder

    require("train", f"running {model}", "torch", "transformers")
    folder = TwoStepFolder.open(Path(model))

    from emoflow.twostep.model import load

    return load(folder, use_gpu=use_gpu, min_confidence=min_confidence, gold_emotions=gold_emotions)


def _reasoner(
    model: str | Path,
    llm: str | None,
    spans: str | Path | None,
    settings: Mapping[str, Any],
    use_gpu: bool,
) -> "Reasoner":
    from emoflow.reasoner import loading

    def span_finder() -> SpanFinder | None:
        return None if spans is None else _encoder(spans, use_gpu)

    if llm:
        return loading.served(str(model), llm, settings, span_finder)
    return loading.local(Path(model), settings, span_finder, use_gpu=use_gpu)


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
