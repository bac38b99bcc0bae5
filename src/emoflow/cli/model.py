"""The flags of `analyze` and `serve` that say which model runs, and how."""

import argparse
from typing import Any

from emoflow.cli import llm
from emoflow.cli.values import share
from emoflow.models import families


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default=families.DEFAULT_MODEL,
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
        "--device",
        choices=("auto", "cpu"),
        default="auto",
        help="auto uses a GPU where there is one",
    )
    llm.configure(parser)


def keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """For `families.load`."""
    own = {key: getattr(arguments, key) for key in ("model", "device", "min_confidence")}
    return own | llm.keywords(arguments)
