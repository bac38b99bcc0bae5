"""Say who felt what, and why."""

import argparse
import logging
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from typing import TextIO

from tqdm import tqdm

from emoflow import api
from emoflow.cli import inputs, llm, media, output
from emoflow.cli.errors import WrongCallError
from emoflow.cli.values import share
from emoflow.core.errors import ModelError
from emoflow.core.failure import Failure, Result
from emoflow.core.given import with_emotions
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.report import page, sheets, terminal

log = logging.getLogger(__name__)

_WRITERS: dict[str, Callable[[Iterable[Result], TextIO], None]] = {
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
    conversations, recordings = inputs.read_with_recordings(arguments)
    write = _WRITERS[format]
    if format == "html" and (arguments.media or recordings) and not arguments.no_audio:
        media_of = media.finder(arguments, conversations, recordings)

        from emoflow.media.playback import sounds

        write = partial(page.write, sounds=lambda result: sounds(result, media_of(result)))
    if arguments.gold_emotions:
        conversations = list(map(with_emotions, conversations))
    has_cues = any(u.cues for c in conversations for u in c.utterances)
    if (recordings or has_cues) and not api.is_llm(arguments.model):
        log.info(
            "%s reads the words only; to weigh how they sounded, give `cues` to an LLM",
            arguments.model,
        )
    failures: list[str] = []
    with output.opened(arguments.output) as out:
        if format == "xlsx" and out.isatty():
            raise WrongCallError("a workbook cannot go to the terminal; name a file with -o")
        model = api.load(
            arguments.model,
            device=arguments.device,
            min_confidence=arguments.min_confidence,
            gold_emotions=arguments.gold_emotions,
            **settings,
        )
        # Results that reach the terminal are their own progress, and a bar would garble them.
        with (
            closing(_noting(failures, model.analyze(conversations))) as results,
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


def _noting(failures: list[str], results: Iterable[Result]) -> Generator[Result]:
    for result in results:
        if isinstance(result, Failure):
            failures.append(result.id)
        yield result
