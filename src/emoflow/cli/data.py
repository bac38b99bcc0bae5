"""List or download the public data sets."""

import argparse

from emoflow.core.errors import short_repr
from emoflow.datasets.sources import Source, data_folder, sources
from emoflow.datasets.splits import SPLITS
from emoflow.pipeline.errors import UsageError


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show each set, its terms, and whether it is here")
    fetch = actions.add_parser("fetch", help="download sets into EMOFLOW_DATA, else the cache")
    fetch.add_argument(
        "names", nargs="*", metavar="NAME", help=f"{', '.join(sources())} (default: all)"
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "fetch":
        _fetch(arguments.names or list(sources()))
    else:
        _list()


def _list() -> None:
    for name, source in sources().items():
        here = sum(file.is_intact() for file in source.files)
        print(f"{_described(name, source)}; {here} of {len(source.files)} files here")
    print(f"\nfolder: {data_folder()}\nsplits: {' '.join(SPLITS)}")


def _fetch(names: list[str]) -> None:
    from emoflow.datasets.fetch import fetch

    for name in names:
        if name not in sources():
            raise UsageError(f"{short_repr(name)} is not a data set; use {', '.join(sources())}")
    for name in names:
        print(_described(name, sources()[name]), flush=True)
        for file in sources()[name].files:
            print(f"{'':17}{'downloaded' if fetch(file) else 'already here'}: {file.path}")


def _described(name: str, source: Source) -> str:
    return f"{name:17}{source.about}\n{'':17}terms: {source.terms}"
