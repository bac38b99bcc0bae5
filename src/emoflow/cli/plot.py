"""Plot the training curves of LLM runs, finished or under way."""

import argparse
import logging
from pathlib import Path

from emoflow.extras import require
from emoflow.pipeline.errors import UsageError
from emoflow.storage import replacing

log = logging.getLogger(__name__)

_FORMATS = ("png", "svg", "pdf")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="DIR", help="a folder of `train`")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("curves.png"),
        metavar="PATH",
        help=f"a picture: {', '.join(_FORMATS)} (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    format = arguments.output.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise UsageError(f"{arguments.output}: end it in one of {', '.join(_FORMATS)}")
    require("llm", "plotting", "matplotlib")

    from emoflow.report.curves import figure
    from emoflow.training.reasoner.curves import read_curves

    drawn = figure({str(folder): read_curves(folder) for folder in arguments.runs})
    with replacing(arguments.output) as draft:
        drawn.savefig(draft, format=format)
    log.info("wrote %s", arguments.output)
