"""A summary, for Python, the command line and the service: its options, its run, its formats."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from tqdm import tqdm

from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.emotions import EMOTIONS, find_label
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.files import open_document
from emoflow.formats.options import ReadOptions
from emoflow.models.language import warn_of_other_languages
from emoflow.pipeline.destinations import open_output
from emoflow.pipeline.errors import AlreadyReportedError, FaultLog
from emoflow.pipeline.inputs import Inputs
from emoflow.report import summary as writers
from emoflow.summary.categories import Category, check_categories, parse_categories
from emoflow.summary.corpus import Corpus, Scope
from emoflow.summary.summariser import Summariser

log = logging.getLogger(__name__)

WRITE_BY_FORMAT = {
    "text": writers.write_text,
    "html": writers.write_html,
    "csv": writers.write_csv,
    "json": writers.write_json,
}


@dataclass(frozen=True)
class ThemesText:
    """The content of a themes file. Unlike a string, it is never taken for a path."""

    toml: str


@dataclass(frozen=True, kw_only=True)
class SummaryOptions:
    scope: Scope
    emotion: str | None
    categories: Sequence[Category]
    redact: bool


@dataclass(frozen=True, kw_only=True)
class SummaryJob:
    inputs: Sequence[str]
    options: SummaryOptions
    output: Path | None
    format: str


def parse_summary_options(
    *, role: object, speaker: object, by: object, emotion: object, themes: object, redact: bool
) -> SummaryOptions:
    """Check the options of `SUMMARY_OPTIONS`, as any entry point gives them."""
    if not isinstance(by, str | None):
        raise InputError(f"`by` is {short_repr(by)}; give the name of one column")
    return SummaryOptions(
        scope=Scope(_as_names("role", role), _as_names("speaker", speaker), by or None),
        emotion=_as_emotion(emotion),
        categories=_as_categories(themes),
        redact=redact,
    )


def run_summary(job: SummaryJob) -> None:
    """Bad input does not stop the run. It raises an error at its end."""
    faults = FaultLog()
    results = Inputs(job.inputs, ReadOptions(on_fault=faults.add))
    fix = "run `emoflow analyze -o results.jsonl` on it, and summarize that"
    corpus = collect(require_labels(results, fix), job.options.scope)
    if faults.count and not corpus.analyses:
        raise AlreadyReportedError
    # Opened first, so that a wrong path is reported before the slow part.
    with open_output(job.output, is_complete=not faults.count) as out:
        WRITE_BY_FORMAT[job.format](_summariser(corpus, job.options), out)
    if job.output:
        log.info("wrote %s", job.output)
    if faults.count:
        raise InputError(faults.message)


def summarise(results: Iterable[Conversation], options: SummaryOptions) -> Summariser:
    """Find the themes. A function of `WRITE_BY_FORMAT` writes the result."""
    return _summariser(collect(results, options.scope), options)


def require_labels(conversations: Iterable[Conversation], fix: str) -> Iterable[Conversation]:
    """`fix` says how to analyse a conversation, in the words of the entry point."""
    for conversation in conversations:
        if not isinstance(conversation, Analysis) and conversation.error is None:
            raise InputError(f"{conversation.source} has not been analysed; {fix}")
        yield conversation


def collect(results: Iterable[Conversation], scope: Scope) -> Corpus:
    corpus = Corpus(scope)
    checked = warn_of_other_languages(results, ["en"], "the model that groups causes", advise=False)
    for result in tqdm(checked, unit=" conversations", delay=2, leave=False, disable=None):
        if isinstance(result, Analysis) and result.error is None:
            corpus.add(result)
        else:
            corpus.failures += 1
    if corpus.failures:
        log.warning("left out conversations that were not analysed: %d", corpus.failures)
    return corpus


def _summariser(corpus: Corpus, options: SummaryOptions) -> Summariser:
    return Summariser(corpus, options.categories, emotion=options.emotion, redact=options.redact)


def _as_names(option: str, given: object) -> tuple[str, ...]:
    if given is None:
        return ()
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"`{option}` is {short_repr(given)}; give a name or a list of names")
    return names


def _as_emotion(given: object) -> str | None:
    emotion = find_label(given) if isinstance(given, str) else None
    if given is not None and emotion not in EMOTIONS:
        raise InputError(f"the emotion is {short_repr(given)}; use one of {', '.join(EMOTIONS)}")
    return emotion


def _as_categories(given: object) -> Sequence[Category]:
    if given is None:
        return ()
    if isinstance(given, str | PathLike):
        document = open_document(fspath(given))
        with error_context(fspath(given)):
            return parse_categories(document.text)
    with error_context("themes"):
        if isinstance(given, ThemesText):
            return parse_categories(given.toml)
        if isinstance(given, Mapping):
            return check_categories(given)
        raise InputError('give the path of a TOML file, or a dict such as {"Late": ["it is late"]}')
