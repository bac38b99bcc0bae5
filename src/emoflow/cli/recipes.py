"""The arguments of the commands that take a recipe."""

import argparse
from pathlib import Path

from emoflow.cli.values import assignment


def configure(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help=output)
    parser.add_argument(
        "--set",
        dest="overrides",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one key of the recipe, such as seed=2; may be repeated",
    )
