"""Say who felt what, and why."""

import argparse
import logging
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from emoflow import api
from emoflow.cli import inputs, llm, media, output
from emoflow.cli.errors import WrongCallError
from emoflow.cli.values import share
from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Conversation
from emoflow.core.errors import ModelError
from emoflow.core.failure import Failure, Result
from emoflow.core.given import with_emotions
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.report import page, sheets, terminal

log = logging.getLogger(__name__)

Writer = Callable[[Iterable[Result], TextIO], None]

_WRITERS: dict[str, Writer] = {
    "text": terminal.write,
    "jsonl": records.write,
    "csv": sheets.write_csv,
    "xlsx": sheets.write_xlsx,
    "html": page.write,
    "semeval": semeval.write,
}


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser)
    parser.add_argument(
        "--format",
        choices=_WRITERS,
        help="default: by the ending of -o (.json is semeval), else text",
    )
    parser.add_argument(
        "--model",
        default=api.DEFAULT_MODEL,
        metavar="NAME|DIR|URL",
        help="a packaged model, a model folder, or an LLM's server (default: %(default)s)",
    )
    parser.add_argument(
        "--min-confidence",
        type=share,
        metavar="X",
        help="report only what is at least this sure, from 0 to 1 (default: the model's own)",
    )
    parser.add_argument(
        "--gold-emotions",
        action="store_true",
        help="keep the input's own emotions, and find only their causes",
    )
    parser.add_argument(
        "--device",
        choices=("auto", "cpu"),
        default="auto",
        help="auto uses a GPU where there is one",
    )
    either = parser.add_mutually_exclusive_group()
    media.configure(either, "for the report to play")
    either.add_argument(
        "--no-audio", action="store_true", help="leave a recording's sound out of the report"
    )
    llm.configure(parser)


def run(arguments: argparse.Namespace) -> None:
    format = arguments.format or output.format_by_ending(arguments.output, _WRITERS) or "text"
    output.check_not_an_input(arguments.output, arguments.inputs)
    settings = llm.keywords(arguments)
    if (arguments.media or arguments.no_audio) and format != "html":
        raise WrongCallError(
            "--media and --no-audio are for the report; write one with -o FILE.html"
        )
    given = inputs.read(arguments)

    @cache
    def model() -> Analyzer:
        keys = ("device", "min_confidence", "gold_emotions")
        return api.load(arguments.model, **{k: getattr(arguments, k) for k in keys}, **settings)

    failures: list[str] = []
    with output.opened(arguments.output) as out:
        if format == "xlsx" and out.isatty():
            raise WrongCallError("a workbook cannot go to the terminal; name a file with -o")
        if given.recordings:
            # A model that cannot be loaded must not cost a transcription.
            model()
        conversations = given.conversations()
        if arguments.gold_emotions:
            conversations = list(map(with_emotions, conversations))
        write = _writer(format, arguments, conversations, given.recordings)
        has_cues = any(u.cues for c in conversations for u in c.utterances)
        if (given.recordings or has_cues) and not api.is_llm(arguments.model):
            log.info("%s reads the words only; an LLM also reads `cues`", arguments.model)
        # Results that reach the terminal are their own progress, and a bar would garble them.
        with (
            closing(_noting(failures, model().analyze(conversations))) as results,
            tqdm(
                results,
                total=len(conversations),
                unit=" conversations",
                delay=2,
                leave=False,
                disable=out.isatty() or None,
            ) as analyses,
        ):
            write(analyses, out)
    if arguments.output:
        log.info("wrote %s as %s", arguments.output, format)
    if failures:
        raise ModelError(
            f"{len(failures):,} of {len(conversations):,} conversations were not analysed;"
            " the warnings above say why"
        )


def _writer(
    format: str,
    arguments: argparse.Namespace,
    conversations: Sequence[Conversation],
    recordings: Mapping[str | None, Path],
) -> Writer:
    if format != "html" or arguments.no_audio or not (arguments.media or recordings):
        return _WRITERS[format]
    media_of = media.finder(arguments, conversations, recordings)

    from emoflow.media.playback import sounds

    return partial(page.write, sounds=lambda result: sounds(result, media_of(result)))


def _noting(failures: list[str], results: Iterable[Result]) -> Generator[Result]:
    for result in results:
        if isinstance(result, Failure):
            failures.append(result.id)
        yield result
