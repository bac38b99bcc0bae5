"""One run of `analyze`: its input, its model, and what went wrong with them."""

import argparse
import logging
import sys
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from emoflow.cli import inputs, media, model
from emoflow.cli.errors import Faults, ReportedError
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Conversation
from emoflow.core.failure import Failure, Result
from emoflow.core.gold_emotions import with_emotions
from emoflow.datasets import splits
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.media.recordings import TranscriptCache, no_cache
from emoflow.models import families
from emoflow.report import page, sheets, terminal
from emoflow.scratch import DiskList

log = logging.getLogger(__name__)

Writer = Callable[[Iterable[Result], TextIO], None]

WRITERS: dict[str, Writer] = {
    "text": terminal.write,
    "jsonl": records.write,
    "csv": sheets.write_csv,
    "xlsx": sheets.write_xlsx,
    "html": page.write,
    "semeval": semeval.write,
}


class Job:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._keywords = model.keywords(arguments) | {"gold_emotions": arguments.gold_emotions}
        self._faults = Faults()
        self._failures = self._total = 0

    @cached_property
    def model(self) -> Analyzer:
        found = families.load(**self._keywords)
        if not self._arguments.ray:
            return found

        from emoflow.batch.cluster import Cluster

        # A worker has a working folder of its own.
        paths = {
            key: Path(given).resolve()
            for key in ("model", "spans")
            if (given := self._keywords.get(key)) and Path(given).is_dir()
        }
        keywords = self._keywords | paths
        return Cluster(self._arguments.ray, found.name, keywords, self._arguments.workers)

    @property
    def lacks(self) -> list[str]:
        failed = (
            f"{self._failures:,} of {self._total:,} conversations were not analysed;"
            " the warnings above say why"
        )
        return [str(self._faults)] * bool(self._faults.count) + [failed] * bool(self._failures)

    def read(
        self, format: str, memory: TranscriptCache = no_cache
    ) -> tuple[DiskList[Conversation], Writer]:
        arguments = self._arguments
        given = inputs.read(arguments, self._faults, memory)
        if given.recordings:
            # A model that cannot be loaded must not cost a transcription.
            _ = self.model
        conversations = given.conversations(with_emotions if arguments.gold_emotions else None)
        if not conversations:
            raise ReportedError
        self._total = len(conversations)
        write = _writer(format, arguments, conversations, given.recordings)
        has_cues = (u.cues for c in conversations for u in c.utterances)
        if not families.is_llm(arguments.model) and (given.recordings or any(has_cues)):
            log.info("%s reads the words only; an LLM also reads `cues`", arguments.model)
        if arguments.model == families.DEFAULT_MODEL:
            _suggest_benchmark_models(arguments.inputs)
        return conversations, write

    def work(
        self, conversations: Iterable[Conversation], count: int, *, has_bar: bool = True
    ) -> Generator[Result]:
        with tqdm(
            total=self._total,
            initial=self._total - count,
            unit=" conversations",
            delay=2,
            leave=False,
            smoothing=0.02,
            disable=not (has_bar and sys.stderr.isatty()),
        ) as bar:
            for result in self.model.analyze(conversations):
                self._failures += isinstance(result, Failure)
                yield result
                bar.update()


def _suggest_benchmark_models(names: Iterable[str]) -> None:
    for name in names:
        if suited := splits.benchmark_model(name):
            log.warning(
                "%s is a benchmark with its own way of labelling, and %s is made for real talk;"
                " for the benchmark's scores, add --model %s",
                name,
                families.DEFAULT_MODEL,
                suited,
            )


def _writer(
    format: str,
    arguments: argparse.Namespace,
    conversations: Sequence[Conversation],
    recordings: Mapping[str | None, Path],
) -> Writer:
    if format != "html" or arguments.no_audio or not (arguments.media or recordings):
        return WRITERS.get(format, records.write)
    media_of = media.finder(arguments, conversations, recordings)

    from emoflow.media.playback import sounds

    return partial(page.write, sounds=lambda result: sounds(result, media_of(result)))
