"""The arguments that several commands have, and the kinds of value that flags take."""

import argparse
from pathlib import Path

from emoflow.pipeline.options import Option


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output"
    )


def add_option(group: argparse._ActionsContainer, option: Option) -> None:
    """The flag for an option that the service has too."""
    if option.is_switch:
        group.add_argument(flag(option.name), action="store_true", help=option.description)
        return
    group.add_argument(
        flag(option.name),
        action="append" if option.is_repeatable else "store",
        choices=option.choices,
        default=[] if option.is_repeatable else option.default,
        metavar=option.value_name,
        help=option.description,
    )


def add_media(group: argparse._ActionsContainer, purpose: str) -> None:
    group.add_argument(
        "--media",
        type=Path,
        metavar="PATH",
        help=f"a transcript's recording, or a folder of recordings or clips, {purpose}",
    )


def add_recipe(parser: argparse.ArgumentParser, output_help: str) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help=output_help)
    parser.add_argument(
        "--set",
        dest="overrides",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one key of the recipe, such as seed=2; may be repeated",
    )


def input_paths(arguments: argparse.Namespace) -> list[str]:
    """The inputs, and the file that --media names."""
    if arguments.media and arguments.media.is_file():
        return [*arguments.inputs, str(arguments.media)]
    return list(arguments.inputs)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def assignment(text: str) -> str:
    if "=" not in text:
        raise argparse.ArgumentTypeError("write it with an = between the name and its value")
    return text


def share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError("give a number above 0 and at most 1")
    return float(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)
