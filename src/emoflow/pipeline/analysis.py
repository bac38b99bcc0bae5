"""A whole run: read the inputs, analyse them, and write the results."""

import logging
import sys
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from emoflow.batch.journal import open_journal
from emoflow.core import review
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Conversation
from emoflow.core.errors import EmoflowError
from emoflow.core.failure import Failure, Result
from emoflow.core.gold_emotions import with_emotions
from emoflow.datasets import splits
from emoflow.formats.options import ReadOptions
from emoflow.media.options import TranscriptionOptions
from emoflow.media.recordings import TranscriptCache, no_cache
from emoflow.models import families
from emoflow.pipeline import shards
from emoflow.pipeline.destinations import check_fits_stream, is_file, open_output
from emoflow.pipeline.errors import AlreadyReportedError, FaultLog
from emoflow.pipeline.inputs import Inputs
from emoflow.pipeline.media import media_finder
from emoflow.pipeline.reviews import find_reviewed
from emoflow.pipeline.writers import Write, find_writer
from emoflow.report import page
from emoflow.scratch import DiskList
from emoflow.storage import file_lock

log = logging.getLogger(__name__)

SHARDS = "shards of records"
"""In place of a writer's name: a folder of JSON Lines files."""
# About one or two of an encoder's windows, which are too few to give each core its own.
_SHORT_CHARACTERS = 2_500


@dataclass(frozen=True, kw_only=True)
class AnalysisJob:
    inputs: Sequence[str]
    reading: ReadOptions
    transcription: TranscriptionOptions
    model_options: Mapping[str, Any]
    """The arguments of `families.load`, by name."""
    output: Path | None
    format: str
    rows: str | None = None
    media: Path | None = None
    with_audio: bool = True
    resume: bool = False
    ray_address: str | None = None
    ray_workers: int | None = None


def run_analysis(job: AnalysisJob) -> None:
    """Bad input and failed conversations do not stop the run. They raise an error at its end."""
    run = _Run(job)
    if job.output and (job.format == SHARDS or is_file(job.output)):
        run.write_to_file(job.output)
    else:
        run.write_to_stream()
    if job.output:
        log.info("wrote %s as %s", job.output, job.format)
    if run.problems:
        raise EmoflowError("; ".join(run.problems))


class _Run:
    def __init__(self, job: AnalysisJob) -> None:
        self._job = job
        self._faults = FaultLog()
        self._failures = self._total = 0
        self._is_one_short_chat = False

    @property
    def problems(self) -> list[str]:
        problems = []
        if self._faults.count:
            problems.append(self._faults.message)
        if self._failures:
            problems.append(
                f"{self._failures:,} of {self._total:,} conversations were not analysed;"
                " the warnings above say why"
            )
        return problems

    def write_to_file(self, path: Path) -> None:
        """Each result goes to a journal first, from which a stopped run can resume."""
        with ExitStack() as stack:
            journal = stack.enter_context(open_journal(path, resume=self._job.resume))
            stack.enter_context(file_lock(path))
            conversations, write = self._read(journal.transcript)
            reviewed = {}
            if self._job.format in ("jsonl", SHARDS):
                reviewed = find_reviewed(path, conversations)
            if reviewed:
                log.info("reviewed conversations that are kept as they are: %d", len(reviewed))
                conversations = DiskList(
                    c for n, c in enumerate(conversations) if n not in reviewed
                )

            def analyze(remaining: Iterable[Conversation], count: int) -> Iterable[Result]:
                return stack.enter_context(closing(self._analyze(remaining, count)))

            analysed = journal.results(conversations, self._model.name, analyze)
            results = (reviewed.get(index) or next(analysed) for index in range(self._total))
            if self._job.format == SHARDS:
                shards.write_shards(results, path, is_complete=not self.problems)
            else:
                with open_output(path, is_complete=not self.problems) as out:
                    write(results, out)

    def write_to_stream(self) -> None:
        with open_output(self._job.output) as out:
            check_fits_stream(self._job.format, out)
            conversations, write = self._read(no_cache)
            # Load the model now: a writer may print its first lines before it asks for a result.
            _ = self._model
            # A progress bar would garble results that go to the terminal.
            results = self._analyze(conversations, len(conversations), show_bar=not out.isatty())
            with closing(results):
                write(results, out)

    @cached_property
    def _model(self) -> Analyzer:
        job = self._job
        model = families.load(**job.model_options, low_latency=self._is_one_short_chat)
        if not job.ray_address:
            return model

        from emoflow.batch.cluster import Cluster

        # A worker has another working folder, so it needs absolute paths.
        paths = {
            key: Path(given).resolve()
            for key in ("model", "spans")
            if (given := job.model_options.get(key)) and Path(given).is_dir()
        }
        return Cluster(job.ray_address, model.name, {**job.model_options, **paths}, job.ray_workers)

    def _read(self, cache: TranscriptCache) -> tuple[DiskList[Conversation], Write]:
        """The conversations, and the function that writes their results."""
        job = self._job
        options = replace(job.reading, on_fault=self._faults.add)
        inputs = Inputs(job.inputs, options, job.transcription, cache)
        if inputs.recordings:
            # Load the model now, so that its error does not come after a long transcription.
            _ = self._model
        has_gold_emotions = job.model_options.get("gold_emotions")
        conversations = inputs.read_all(with_emotions if has_gold_emotions else None)
        if not conversations:
            raise AlreadyReportedError
        self._total = len(conversations)
        self._is_one_short_chat = self._total == 1 and _is_short(conversations[0])
        write = _choose_writer(job, conversations, inputs.recordings)
        _advise_on_model(job, conversations, has_recordings=bool(inputs.recordings))
        return conversations, write

    def _analyze(
        self, conversations: Iterable[Conversation], count: int, *, show_bar: bool = True
    ) -> Generator[Result]:
        with tqdm(
            total=self._total,
            initial=self._total - count,
            unit=" conversations",
            delay=2,
            leave=False,
            smoothing=0.02,
            disable=not (show_bar and sys.stderr.isatty()),
        ) as bar:
            for result in self._model.analyze(conversations):
                if isinstance(result, Failure):
                    self._failures += 1
                yield result
                bar.update()


def _is_short(conversation: Conversation) -> bool:
    return sum(len(utterance.text) for utterance in conversation.utterances) <= _SHORT_CHARACTERS


def _choose_writer(
    job: AnalysisJob, conversations: Sequence[Conversation], recordings: Mapping[str | None, Path]
) -> Write:
    if job.format != "html" or not job.with_audio or not (job.media or recordings):
        return find_writer("jsonl" if job.format == SHARDS else job.format, job.rows)
    find_media = media_finder(job.media, conversations, recordings)

    from emoflow.media.playback import sounds

    return partial(page.write, sounds=lambda result: sounds(result, find_media(result)))


def _advise_on_model(
    job: AnalysisJob, conversations: Iterable[Conversation], *, has_recordings: bool
) -> None:
    model = job.model_options["model"]
    if any(map(review.is_approved, conversations)):
        log.warning(
            "the input has reviewed labels, and the output will have the model's instead;"
            " to write the reviewed ones, use `emoflow convert`"
        )
    cues = (utterance.cues for each in conversations for utterance in each.utterances)
    if not families.is_llm(model) and (has_recordings or any(cues)):
        log.info("%s reads the words only; an LLM also reads `cues`", model)
    if model != families.DEFAULT_MODEL:
        return
    for name in job.inputs:
        if benchmark_model := splits.benchmark_model(name):
            log.warning(
                "%s is a benchmark with its own way of labelling, and %s is made for real talk;"
                " for the benchmark's scores, add --model %s",
                name,
                model,
                benchmark_model,
            )
