"""Say who felt what, and why."""

import argparse
import logging
from collections.abc import Callable, Iterable
from typing import TextIO

from tqdm import tqdm

from emoflow import api
from emoflow.cli import streams
from emoflow.core.conversation import Analysis
from emoflow.formats import records, semeval
from emoflow.report import terminal

log = logging.getLogger(__name__)

_WRITERS: dict[str, Callable[[Iterable[Analysis], TextIO], None]] = {
    "text": terminal.write,
    "jsonl": records.write,
    "semeval": semeval.write,
}
_ENDINGS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "semeval"}


def configure(parser: argparse.ArgumentParser) -> None:
    streams.add_arguments(parser)
    parser.add_argument(
        "--format",
        choices=_WRITERS,
        help="default: jsonl for -o *.jsonl, semeval for -o *.json, else text",
    )
    parser.add_argument(
        "--model",
        default=api.DEFAULT_MODEL,
        metavar="NAME|DIR",
        help="a packaged model, or a folder that `train` wrote (default: %(default)s)",
    )
    parser.add_argument(
        "--device",
        choices=("auto", "cpu"),
        default="auto",
        help="auto uses a GPU where onnxruntime offers one",
    )


def run(arguments: argparse.Namespace) -> None:
    format = arguments.format or _ENDINGS.get(streams.ending(arguments), "text")
    conversations = streams.read_inputs(arguments)
    with streams.open_output(arguments.output) as out:
        model = api.load(arguments.model, device=arguments.device)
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
