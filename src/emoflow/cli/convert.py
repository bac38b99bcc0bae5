"""Show how the input is read, as records. No model runs."""

import argparse

from emoflow.cli import inputs, output
from emoflow.formats import records


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser)


def run(arguments: argparse.Namespace) -> None:
    # Records are JSON too, so a name that ends in .json is let through.
    output.format_by_ending(arguments.output, ("jsonl", "semeval"))
    output.check_not_an_input(arguments)
    conversations = inputs.read(arguments)
    with output.opened(arguments.output) as out:
        records.write(conversations, out)
