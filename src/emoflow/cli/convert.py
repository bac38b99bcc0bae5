"""Write the input as records, or saved labels as a report or a table. No model runs."""

import argparse

from emoflow.cli import inputs, output
from emoflow.pipeline.conversion import run_conversion
from emoflow.pipeline.destinations import check_not_an_input


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser, "default: by the ending of -o, else jsonl")
    parser.add_argument(
        "--reviewed", action="store_true", help="keep only what was accepted or edited in `review`"
    )


def run(arguments: argparse.Namespace) -> None:
    # Records are JSON too, so here a name that ends in .json gets records.
    format = output.chosen_format(arguments, json_means="jsonl")
    check_not_an_input(arguments.output, arguments.inputs)
    run_conversion(
        inputs.open_inputs(arguments),
        arguments.output,
        format or "jsonl",
        rows=arguments.rows,
        only_reviewed=arguments.reviewed,
    )
