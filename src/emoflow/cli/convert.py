"""Show how the input is read, as records, with no emotions."""

import argparse

from emoflow.cli import inputs, output
from emoflow.core import review
from emoflow.core.errors import InputError
from emoflow.formats import records
from emoflow.scratch import DiskList


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser)
    parser.add_argument(
        "--reviewed", action="store_true", help="keep only what was accepted or edited in `review`"
    )


def run(arguments: argparse.Namespace) -> None:
    # Records are JSON too, so a name that ends in .json is let through.
    output.format_by_ending(arguments.output, ("jsonl", "semeval"))
    output.check_not_an_input(arguments.output, arguments.inputs)
    given = inputs.read(arguments)
    with output.opened(arguments.output) as out:
        conversations = given.conversations()
        if arguments.reviewed:
            conversations = DiskList(filter(review.is_approved, conversations))
            if not conversations:
                raise InputError("no conversation has been reviewed; run `emoflow review` first")
        records.write(conversations, out)
