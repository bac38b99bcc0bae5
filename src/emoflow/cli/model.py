"""The flags of `analyze` and `serve` that say which model runs, and how."""

import argparse
from typing import Any

from emoflow.cli import llm
from emoflow.cli.arguments import share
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
    parser.add_argument(
        "--gold-emotions",
        action="store_true",
        help="keep the input's own emotions, and find only their causes",
    )
    llm.configure(parser)


def load_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `families.load`, by name."""
    keys = ("model", "device", "min_confidence", "gold_emotions")
    return {key: getattr(arguments, key) for key in keys} | llm.load_options(arguments)
