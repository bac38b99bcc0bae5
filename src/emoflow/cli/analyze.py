"""Say who felt what, and why."""

import argparse
import logging
from collections.abc import Callable, Iterable
from typing import TextIO

from tqdm import tqdm

from emoflow import api
from emoflow.cli import inputs, output
from emoflow.cli.errors import WrongCallError
from emoflow.cli.values import share
from emoflow.core.conversation import Analysis
from emoflow.formats import records
from emoflow.formats.benchmarks import semeval
from emoflow.report import page, sheets, terminal

log = logging.getLogger(__name__)

_WRITERS: dict[str, Callable[[Iterable[Analysis], TextIO], None]] = {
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
        metavar="NAME|DIR",
        help="a packaged model, or a folder that `train` wrote (default: %(default)s)",
    )
    parser.add_argument(
        "--min-confidence",
        type=share,
        metavar="X",
        help="report only what is at least this sure, from 0 to 1 (default: the model's own)",
    )
    parser.add_argument(
        "--device",
        choices=("auto", "cpu"),
        default="auto",
        help="auto uses a GPU where onnxruntime offers one",
    )


def run(arguments: argparse.Namespace) -> None:
    format = arguments.format or output.format_by_ending(arguments.output, _WRITERS) or "text"
    output.check_not_an_input(arguments)
    conversations = inputs.read(arguments)
    with output.opened(arguments.output) as out:
        if format == "xlsx" and out.isatty():
            raise WrongCallError("a workbook cannot go to the terminal; name a file with -o")
        model = api.load(
            arguments.model, device=arguments.device, min_confidence=arguments.min_confidence
        )
        # Results that reach the terminal are their own progress, and a bar would garble them.
        with tqdm(
            model.analyze(conversations),
            total=len(conversations),
            unit=" conversations",
            delay=2,
            leave=False,
            disable=out.isatty() or None,
        ) as analyses:
            _WRITERS[format](analyses, out)
    if arguments.output:
        log.info("wrote %s as %s", arguments.output, format)
