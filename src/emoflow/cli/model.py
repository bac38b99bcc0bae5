"""The flags of `analyze`, `watch` and `serve` that say which model runs, and how."""

import argparse
from typing import Any

from emoflow.cli import llm
from emoflow.cli.arguments import share
from emoflow.models import families


def configure_encoder(parser: argparse.ArgumentParser, *, with_llm: bool = False) -> None:
    """The flags that every command with a model has."""
    server = ", or an LLM's server" if with_llm else ""
    parser.add_argument(
        "--model",
        default=families.DEFAULT_MODEL,
        metavar="NAME|DIR|URL" if with_llm else "NAME|DIR",
        help=f"a packaged model or a model folder{server} (default: %(default)s)",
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


def configure(parser: argparse.ArgumentParser) -> None:
    configure_encoder(parser, with_llm=True)
    parser.add_argument(
        "--gold-emotions",
        action="store_true",
        help="keep the input's own emotions, and find only their causes",
    )
    parser.add_argument(
        "--past-only",
        action="store_true",
        help="judge each turn on what came before it alone, as `watch` does",
    )
    llm.configure(parser)


def load_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `families.load`, by name."""
    keys = ("model", "device", "min_confidence", "gold_emotions", "past_only")
    return {key: getattr(arguments, key) for key in keys} | llm.load_options(arguments)
