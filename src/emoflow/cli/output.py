"""The flags with which `analyze` and `convert` choose what they write."""

import argparse

from emoflow.cli.arguments import add_output
from emoflow.pipeline.destinations import format_by_ending
from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.writers import FORMATS_WITH_ROWS, ROWS, ROWS_DESCRIPTION, WRITERS


def configure(parser: argparse.ArgumentParser, format_help: str) -> None:
    add_output(parser)
    parser.add_argument("--format", choices=WRITERS, help=format_help)
    parser.add_argument("--rows", choices=ROWS, help=ROWS_DESCRIPTION)


def chosen_format(arguments: argparse.Namespace, *, json_means: str) -> str | None:
    """The format that --format, the ending of -o, or --rows asks for. None if none of them does."""
    format = arguments.format or format_by_ending(arguments.output, WRITERS, json_means=json_means)
    if not arguments.rows:
        return format
    if format not in (None, *FORMATS_WITH_ROWS):
        raise UsageError(f"--rows is for tables, not for {format}; use -o FILE.csv or FILE.xlsx")
    return format or "csv"
