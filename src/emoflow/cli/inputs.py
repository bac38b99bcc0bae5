"""The inputs of `analyze`, `convert` and `cues`, and the flags that say how to read them."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from emoflow.cli.errors import WrongCallError
from emoflow.cli.values import assignment, count, silence
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, shown
from emoflow.datasets import splits
from emoflow.formats import table
from emoflow.formats.options import DATE_ORDERS, GAP, ReadOptions
from emoflow.media import listening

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
    group = parser.add_argument_group("reading a recording")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--speakers", type=count, metavar="N", help="how many people speak")
    either.add_argument("--rttm", type=Path, metavar="FILE", help="who speaks when")
    group.add_argument("--language", metavar="CODE", help="such as en (default: as first heard)")
    group.add_argument(
        "--whisper",
        default=listening.WHISPER,
        metavar="SIZE|DIR",
        help="tiny, base, small, medium, large-v3 or large-v3-turbo (default: %(default)s)",
    )


class Inputs(NamedTuple):
    opened: Sequence[tuple[str, Iterable[Conversation]]]
    recordings: Mapping[str | None, Path]
    """By their conversations' source."""

    def conversations(self) -> list[Conversation]:
        """Any recordings are transcribed now."""
        return _once_each(self.opened)


def read(arguments: argparse.Namespace) -> Inputs:
    """All the input, so that a fault anywhere in it is found before any work is done."""
    options = ReadOptions(
        format=arguments.input_format,
        gap=arguments.gap,
        date_order=arguments.date_order,
        speaker_roles=dict(given.rsplit("=", 1) for given in arguments.speaker_role),
        announce=True,
        **{f"{job}_column": getattr(arguments, f"{job}_column") for job in _COLUMNS},
    )
    given = {key: getattr(arguments, key) for key in ("speakers", "rttm", "language", "whisper")}
    how = listening.Listening(**given, use_gpu=getattr(arguments, "device", "auto") == "auto")
    found = [(name, listening.recordings(name, options)) for name in arguments.inputs]
    recordings: dict[str | None, Path] = {p.as_posix(): p for _, paths in found for p in paths}
    for key in ("speakers", "rttm", "language"):
        if given[key] and not recordings:
            raise WrongCallError(f"--{key} is for a recording, and no input is one; leave it out")
    opened = [
        (name, listening.read(paths, options, how) if paths else list(splits.load(name, options)))
        for name, paths in found
    ]
    return Inputs(opened, recordings)


def distinct(names: Iterable[str], options: ReadOptions | None = None) -> list[Conversation]:
    return _once_each((name, splits.load(name, options)) for name in names)


def _once_each(opened: Iterable[tuple[str, Iterable[Conversation]]]) -> list[Conversation]:
    conversations: dict[tuple[str | None, str], Conversation] = {}
    for name, own in opened:
        for found in own:
            if conversations.setdefault((found.source, found.id), found) is not found:
                raise InputError(
                    f"{name}: conversation {shown(found.id)} of {found.source} was already read;"
                    " give each one once"
                )
    return list(conversations.values())
