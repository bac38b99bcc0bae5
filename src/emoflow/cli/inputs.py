"""The inputs of `analyze`, `convert` and `cues`, and the flags that say how to read them."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from emoflow.cli.errors import WrongCallError
from emoflow.cli.values import assignment, count, silence
from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.datasets import splits
from emoflow.formats import registry
from emoflow.formats.options import DATE_ORDERS, GAP, ReadOptions
from emoflow.media.options import DEFAULT_WHISPER, TranscriptionOptions
from emoflow.media.recordings import TranscriptCache, find_recordings, no_cache, read_recordings
from emoflow.scratch import DiskCounter, DiskList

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
        choices=registry.READERS,
        metavar="FORMAT",
        help=f"{', '.join(registry.READERS)} (default: recognised from the content)",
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
        default=DEFAULT_WHISPER,
        metavar="SIZE|DIR",
        help="tiny, base, small, medium, large-v3 or large-v3-turbo (default: %(default)s)",
    )


class Inputs(NamedTuple):
    opened: Sequence[tuple[str, Iterable[Conversation]]]
    recordings: Mapping[str | None, Path]
    """By their conversations' source."""
    options: ReadOptions

    def conversations(
        self, prepare: Callable[[Conversation], Conversation] | None = None
    ) -> DiskList[Conversation]:
        """All the input, so that its faults are known before any work. Recordings are heard now."""
        shelf: DiskList[Conversation] = DiskList()
        every = _once_each(self.opened, self.options)
        for found in tqdm(
            every, "reading", unit=" conversations", delay=2, leave=False, disable=None
        ):
            with self.options.continue_on_error():
                ready = prepare(found) if prepare else found
                with error_context(f"{found.source}: conversation {short_repr(found.id)}"):
                    shelf.append(ready)
        return shelf


def read(
    arguments: argparse.Namespace,
    on_fault: Callable[[InputError], None] | None = None,
    memory: TranscriptCache = no_cache,
) -> Inputs:
    options = ReadOptions(
        format=arguments.input_format,
        gap=arguments.gap,
        date_order=arguments.date_order,
        speaker_roles=dict(given.rsplit("=", 1) for given in arguments.speaker_role),
        announce=True,
        on_fault=on_fault,
        **{f"{job}_column": getattr(arguments, f"{job}_column") for job in _COLUMNS},
    )
    given = {key: getattr(arguments, key) for key in ("speakers", "rttm", "language", "whisper")}
    how = TranscriptionOptions(**given, use_gpu=getattr(arguments, "device", "auto") == "auto")
    found = [(name, find_recordings(name, options)) for name in arguments.inputs]
    recordings: dict[str | None, Path] = {p.as_posix(): p for _, paths in found for p in paths}
    for key in ("speakers", "rttm", "language"):
        if given[key] and not recordings:
            raise WrongCallError(f"--{key} is for a recording, and no input is one; leave it out")
    opened = [
        (name, read_recordings(paths, options, how, memory) if paths else _later(name, options))
        for name, paths in found
    ]
    if recordings:
        # A fault in a transcript must not wait for hours of transcription.
        for position, (name, paths) in enumerate(found):
            if not paths:
                opened[position] = name, iter(DiskList(opened[position][1]))
    return Inputs(opened, recordings, options)


def each(names: Iterable[str], options: ReadOptions) -> Iterator[Conversation]:
    return _once_each(((name, _later(name, options)) for name in names), options)


def distinct(names: Iterable[str]) -> list[Conversation]:
    return list(each(names, ReadOptions()))


def _later(name: str, options: ReadOptions) -> Iterator[Conversation]:
    with options.continue_on_error():
        yield from splits.load(name, options)


def _once_each(
    opened: Iterable[tuple[str, Iterable[Conversation]]], options: ReadOptions
) -> Iterator[Conversation]:
    seen = DiskCounter()
    for name, own in opened:
        for found in own:
            with options.continue_on_error():
                if seen.add(found.source, found.id)[1] > 1:
                    raise InputError(
                        f"{name}: conversation {short_repr(found.id)} of {found.source} was already"
                        " read; give each one once"
                    )
                yield found
