"""Say who felt what, and why."""

import argparse
import logging
from collections.abc import Iterable
from contextlib import ExitStack, closing
from pathlib import Path

from emoflow.batch import journal, outputs
from emoflow.cli import inputs, media, model, output
from emoflow.cli.errors import WrongCallError
from emoflow.cli.job import WRITERS, Job
from emoflow.cli.values import count
from emoflow.core.conversation import Conversation
from emoflow.core.errors import EmoflowError
from emoflow.core.failure import Result
from emoflow.extras import require
from emoflow.models import families

log = logging.getLogger(__name__)

_SHARDS = "shards of records"


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser)
    parser.add_argument(
        "--format",
        choices=WRITERS,
        help="default: by the ending of -o (.json is semeval), else text",
    )
    model.configure(parser)
    parser.add_argument(
        "--gold-emotions",
        action="store_true",
        help="keep the input's own emotions, and find only their causes",
    )
    either = parser.add_mutually_exclusive_group()
    media.configure(either, "for the report to play")
    either.add_argument(
        "--no-audio", action="store_true", help="leave a recording's sound out of the report"
    )
    group = parser.add_argument_group("long runs")
    group.add_argument(
        "--resume", action="store_true", help="go on from a stopped run with the same -o"
    )
    group.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="run on a Ray cluster: auto, HOST:PORT or local. With no ending, -o is a folder",
    )
    group.add_argument(
        "--workers", type=count, metavar="N", help="on Ray (default: one for each core)"
    )


def run(arguments: argparse.Namespace) -> None:
    format = _format(arguments)
    _check(arguments, format)
    job, path = Job(arguments), arguments.output
    with ExitStack() as stack:
        if format == _SHARDS or output.is_file(path):
            kept = stack.enter_context(journal.beside(path, resume=arguments.resume))
            conversations, write = job.read(format, kept.transcript)

            def work(left: Iterable[Conversation], count: int) -> Iterable[Result]:
                return stack.enter_context(closing(job.work(left, count)))

            results = kept.results(conversations, job.model.name, work)
            if format == _SHARDS:
                outputs.write_shards(results, path, is_complete=not job.lacks)
            else:
                with output.opened(path, is_complete=not job.lacks) as out:
                    write(results, out)
        else:
            out = stack.enter_context(output.opened(path))
            if format == "xlsx" and out.isatty():
                raise WrongCallError("a workbook cannot go to the terminal; name a file with -o")
            conversations, write = job.read(format)
            # Now, since a writer may print its opening before it asks for a result.
            _ = job.model
            # Results that reach the terminal are their own progress, and a bar would garble them.
            each = job.work(conversations, len(conversations), has_bar=not out.isatty())
            write(stack.enter_context(closing(each)), out)
    if path:
        log.info("wrote %s as %s", path, format)
    if job.lacks:
        raise EmoflowError("; ".join(job.lacks))


def _format(arguments: argparse.Namespace) -> str:
    path: Path | None = arguments.output
    format: str | None = arguments.format or output.format_by_ending(path, WRITERS)
    is_folder = path and (path.is_dir() or (output.is_file(path) and not path.suffix))
    if arguments.ray and is_folder and format in (None, "jsonl"):
        return _SHARDS
    return format or "text"


def _check(arguments: argparse.Namespace, format: str) -> None:
    output.check_not_an_input(arguments.output, arguments.inputs)
    if (arguments.media or arguments.no_audio) and format != "html":
        raise WrongCallError(
            "--media and --no-audio are for the report; write one with -o FILE.html"
        )
    if arguments.resume and not (format == _SHARDS or output.is_file(arguments.output)):
        raise WrongCallError("--resume goes on from a run that wrote a file; name it with -o")
    if arguments.workers and not arguments.ray:
        raise WrongCallError("--workers is for --ray; without it, every core is used already")
    if arguments.ray:
        if families.is_url(arguments.model):
            raise WrongCallError("--ray cannot speed up a server; raise --concurrency")
        require("ray", "--ray")
    if format == _SHARDS:
        outputs.check_shard_folder(arguments.output)
