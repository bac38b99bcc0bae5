"""Say what causes which emotion across many conversations."""

import argparse

from emoflow.cli.arguments import add_output
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending

_FORMATS = ("text", "html", "csv", "json")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        metavar="RESULTS",
        help="records from `analyze`: a file, a folder, - or a labelled split",
    )
    add_output(parser)
    parser.add_argument(
        "--format", choices=_FORMATS, help="default: by the ending of -o, else text"
    )
    for flag, example in (("role", "ROLE"), ("speaker", "NAME")):
        parser.add_argument(
            f"--{flag}",
            action="append",
            default=[],
            metavar=example,
            help=f"count only the emotions of this {flag}; may be repeated",
        )
    parser.add_argument("--by", metavar="COLUMN", help="compare the groups in a column of `meta`")
    parser.add_argument(
        "--redact", action="store_true", help="mask speakers' names, emails, links and numbers"
    )


def run(arguments: argparse.Namespace) -> None:
    format = arguments.format or format_by_ending(arguments.output, _FORMATS, json_means="json")
    check_not_an_input(arguments.output, arguments.results)

    from emoflow.pipeline.summarizing import SummaryJob, run_summary
    from emoflow.summary.corpus import Scope

    job = SummaryJob(
        inputs=arguments.results,
        scope=Scope(arguments.role, arguments.speaker, arguments.by),
        redact=arguments.redact,
        output=arguments.output,
        format=format or "text",
    )
    run_summary(job)
