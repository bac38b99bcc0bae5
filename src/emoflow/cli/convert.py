"""Show how the input is read, as records. No model runs."""

import argparse

from emoflow.cli import streams
from emoflow.formats import records


def configure(parser: argparse.ArgumentParser) -> None:
    streams.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    streams.ending(arguments)
    conversations = streams.read_inputs(arguments)
    with streams.open_output(arguments.output) as out:
        records.write(conversations, out)
