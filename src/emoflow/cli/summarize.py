"""Say what keeps going wrong, or right, across many conversations."""

import argparse

from emoflow.cli.arguments import add_option, add_output
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending
from emoflow.pipeline.options import SUMMARY_FORMATS, SUMMARY_OPTIONS


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        metavar="RESULTS",
        help="records from `analyze`: a file, a folder, - or a labelled split",
    )
    add_output(parser)
    parser.add_argument(
        "--format", choices=SUMMARY_FORMATS, help="default: by the ending of -o, else text"
    )
    for option in SUMMARY_OPTIONS:
        add_option(parser, option)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    format = arguments.format or format_by_ending(output, SUMMARY_FORMATS, json_means="json")
    check_not_an_input(output, filter(None, [*arguments.results, arguments.themes]))

    from emoflow.pipeline.summarizing import SummaryJob, parse_summary_options, run_summary

    given = {option.keyword: getattr(arguments, option.name) for option in SUMMARY_OPTIONS}
    options = parse_summary_options(**given)
    run_summary(
        SummaryJob(
            inputs=arguments.results, options=options, output=output, format=format or "text"
        )
    )
