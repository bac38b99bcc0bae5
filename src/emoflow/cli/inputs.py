"""The inputs of `analyze` and `convert`, and the flags that say how to read them."""

import argparse
from collections.abc import Iterable

from emoflow.cli.values import assignment, silence
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, shown
from emoflow.datasets import splits
from emoflow.formats import table
from emoflow.formats.options import DATE_ORDERS, GAP, ReadOptions

_COLUMNS = {
    "text": "what was said",
    "speaker": "who said it",
    "conversation": "the conversation's or ticket's id",
    "time": "when it was sent",
    "role": "customer, agent or another role",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a file, a folder, a zip, - for standard input, or a split such as ecf:test",
    )
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--from",
        dest="input_format",
        choices=table.READERS,
        metavar="FORMAT",
        help=f"{', '.join(table.READERS)} (default: recognised from the content)",
    )
    group.add_argument(
        "--gap",
        type=silence,
        default=GAP,
        help="split a chat at a longer silence: 30m, 6h, 2d or none (default: %(default)s)",
    )
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, help="how to read 3/4/26, where no date settles it"
    )
    for job, holds in _COLUMNS.items():
        group.add_argument(f"--{job}-column", metavar="NAME", help=f"the column with {holds}")
    group.add_argument(
        "--speaker-role",
        type=assignment,
        action="append",
        default=[],
        metavar="NAME=ROLE",
        help="a role for a speaker who has none, or with * for all others; may be repeated",
    )


def read(arguments: argparse.Namespace) -> list[Conversation]:
    """All the input, so that a fault anywhere in it is found before any work is done."""
    options = ReadOptions(
        format=arguments.input_format,
        gap=arguments.gap,
        date_order=arguments.date_order,
        speaker_roles=dict(given.rsplit("=", 1) for given in arguments.speaker_role),
        announce=True,
        **{f"{job}_column": getattr(arguments, f"{job}_column") for job in _COLUMNS},
    )
    return distinct(arguments.inputs, options)


def distinct(names: Iterable[str], options: ReadOptions | None = None) -> list[Conversation]:
    conversations: dict[tuple[str | None, str], Conversation] = {}
    for name in names:
        for found in splits.load(name, options):
            if conversations.setdefault((found.source, found.id), found) is not found:
                raise InputError(
                    f"{name}: conversation {shown(found.id)} of {found.source} was already read;"
                    " give each one once"
                )
    return list(conversations.values())
