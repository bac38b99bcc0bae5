"""Write the input as records, or saved labels as a report or a table. No model runs."""

import argparse

from emoflow.cli import inputs
from emoflow.cli.arguments import add_output
from emoflow.pipeline.conversion import run_conversion
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending
from emoflow.pipeline.writers import WRITERS


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    add_output(parser)
    parser.add_argument(
        "--format", choices=WRITERS, help="default: by the ending of -o, else jsonl"
    )
    parser.add_argument(
        "--reviewed", action="store_true", help="keep only what was accepted or edited in `review`"
    )


def run(arguments: argparse.Namespace) -> None:
    # Records are JSON too, so here a name that ends in .json gets records.
    format = arguments.format or format_by_ending(arguments.output, WRITERS, json_means="jsonl")
    check_not_an_input(arguments.output, arguments.inputs)
    run_conversion(
        inputs.open_inputs(arguments),
        arguments.output,
        format or "jsonl",
        only_reviewed=arguments.reviewed,
    )
