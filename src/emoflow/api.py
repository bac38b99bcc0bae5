"""The Python entry points. Each checks its arguments and hands them to the pipeline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from emoflow.core import record
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.core.errors import InputError
from emoflow.core.failure import Failure, Result
from emoflow.core.flow import COVERAGE
from emoflow.core.monitor import ALERT_THRESHOLD
from emoflow.evaluation import scoring
from emoflow.formats.options import GAP, ReadOptions, parse_gap
from emoflow.media.options import DEFAULT_WHISPER, TranscriptionOptions
from emoflow.models import families
from emoflow.pipeline.inputs import read_source
from emoflow.pipeline.live import LiveConversation, Update, as_live_model
from emoflow.pipeline.objects import as_one_conversation, as_results, with_checked_input
from emoflow.report import page, rows

Turn = tuple[str | None, str] | str | Mapping[str, Any] | Utterance

load = with_checked_input(families.load)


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

    The format is recognised from the content. A conversation that has triplets is an Analysis.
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
    transcription = TranscriptionOptions(
        speakers=speakers, rttm=rttm, language=language, whisper=whisper
    )
    return read_source(source, options, transcription)


def analyze(
    turns: Iterable[Turn] | Conversation | Any, model: Analyzer | str | Path | None = None
) -> Analysis:
    """Analyse one conversation: a list of turns, a data frame of them, or a Conversation.

    A turn is a (speaker, text) pair, a text alone, or a dict as in a record. `model` is what
    `load` returned, a packaged model's name, or a model folder.
    """
    conversation = as_one_conversation(turns)
    (result,) = _as_model(model).analyze([conversation])
    if isinstance(result, Failure):
        raise result.as_error()
    return result


class Live:
    """One conversation, judged a turn at a time on what came before.

    `model` is as in `analyze`, and many conversations can share it. `alert` is the upset, from 0
    to 1, at which a turn raises an alert.
    """

    def __init__(
        self, model: Analyzer | str | Path | None = None, *, alert: float = ALERT_THRESHOLD
    ) -> None:
        if isinstance(model, str | Path):
            families.check_runs_live(model)
        self._conversation = LiveConversation(as_live_model(_as_model(model)), alert)

    def add(self, speaker: str | None, text: str, *, role: str | None = None) -> Update:
        """Judge the next turn. One that is refused leaves the conversation as it was."""
        turn = record.read_utterance({"speaker": speaker, "text": text, "role": role}, 1)
        return self._conversation.add(turn)


def to_record(conversation: Conversation) -> dict[str, Any]:
    """The conversation or analysis as a dict that is ready for `json.dumps`."""
    if not isinstance(conversation, Conversation):
        raise InputError(
            f"`to_record` takes one conversation, not a {type(conversation).__name__};"
            " for many, use [emoflow.to_record(each) for each in conversations]"
        )
    return record.to_record(conversation)


def to_rows(analyses: Result | Iterable[Result], per: str = "triplet") -> list[dict[str, Any]]:
    """One dict for each "triplet", "turn" or "conversation", ready for `pandas.DataFrame`."""
    return rows.to_rows(as_results(analyses), per)


def to_html(analyses: Result | Iterable[Result]) -> str:
    """The report on one analysis or on many."""
    return page.to_html(as_results(analyses))


def summarize(
    analyses: Result | Iterable[Result],
    *,
    role: str | Iterable[str] | None = None,
    speaker: str | Iterable[str] | None = None,
    emotion: str | None = None,
    by: str | None = None,
    themes: str | PathLike[str] | Mapping[str, Sequence[str]] | None = None,
    redact: bool = False,
) -> dict[str, Any]:
    """The object that `emoflow summarize --format json` writes. The keywords are its flags.

    `themes` is the path of a TOML file, or a dict from each category's name to example phrases.
    """
    # Imported here, so that `import emoflow` does not load ONNX Runtime.
    from emoflow.pipeline.summarizing import parse_summary_options, summarise
    from emoflow.report.summary import to_json_object

    options = parse_summary_options(
        role=role, speaker=speaker, emotion=emotion, by=by, themes=themes, redact=redact
    )
    return to_json_object(summarise(as_results(analyses), options))


def evaluate(
    gold: str | Path, predictions: str | Path, *, coverage: float = COVERAGE
) -> dict[str, Any]:
    """The object that `emoflow evaluate --json` prints. Each side is a path or a split's name."""
    for side in (gold, predictions):
        if not isinstance(side, str | PathLike):
            raise InputError(
                f"`evaluate` takes paths or names of splits, not a {type(side).__name__};"
                ' save the records first, as in emoflow.evaluate("talk:valid", "results.jsonl")'
            )
    return scoring.evaluate(gold, predictions, coverage=coverage)


def _as_model(model: object) -> Analyzer:
    if model is None:
        return _load_packaged(families.DEFAULT_MODEL)
    if isinstance(model, str | Path):
        # A folder can be trained again while the program runs, so it is loaded each time.
        return load(model) if Path(model).exists() else _load_packaged(str(model))
    if not callable(getattr(model, "analyze", None)):
        raise InputError(
            f"the model is a {type(model).__name__}; give a name or a loaded model, as in"
            ' emoflow.analyze(turns, emoflow.load("talk-en"))'
        )
    return model  # type: ignore[return-value]


@cache
def _load_packaged(name: str) -> Analyzer:
    return load(name)
