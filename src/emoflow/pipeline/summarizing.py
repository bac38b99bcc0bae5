"""A whole run of `summarize`: read the results, find the themes, and write them."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.formats.options import ReadOptions
from emoflow.models.language import warn_of_other_languages
from emoflow.pipeline.destinations import open_output
from emoflow.pipeline.errors import AlreadyReportedError, FaultLog
from emoflow.pipeline.inputs import Inputs
from emoflow.report import summary as writers
from emoflow.summary.corpus import Corpus, Scope
from emoflow.summary.summariser import Summariser

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class SummaryJob:
    inputs: Sequence[str]
    scope: Scope
    redact: bool
    output: Path | None
    format: str


def run_summary(job: SummaryJob) -> None:
    """Bad input does not stop the run. It raises an error at its end."""
    faults = FaultLog()
    corpus = collect(Inputs(job.inputs, ReadOptions(on_fault=faults.add)), job.scope)
    if faults.count and not corpus.analyses:
        raise AlreadyReportedError
    summariser = Summariser(corpus, redact=job.redact)
    with open_output(job.output, is_complete=not faults.count) as out:
        summary = summariser.summary()
        if job.format == "html":
            writers.write_html(summary, out, summariser.shown)
        elif job.format == "csv":
            writers.write_csv(summary, out)
        elif job.format == "json":
            writers.write_json(summary, out)
        else:
            writers.write_text(summary, out)
    if job.output:
        log.info("wrote %s", job.output)
    if faults.count:
        raise InputError(faults.message)


def collect(results: Iterable[Conversation], scope: Scope) -> Corpus:
    corpus = Corpus(scope)
    checked = warn_of_other_languages(results, ["en"], "the model that groups causes")
    for result in tqdm(checked, unit=" conversations", delay=2, leave=False, disable=None):
        corpus.add(result)
    if corpus.failures:
        log.warning("left out conversations that were not analysed: %d", corpus.failures)
    return corpus
