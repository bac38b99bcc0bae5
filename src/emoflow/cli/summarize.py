"""Say what causes which emotion across many conversations."""

import argparse
import logging

from tqdm import tqdm

from emoflow.cli import inputs, output
from emoflow.cli.errors import Faults, ReportedError
from emoflow.core.errors import InputError
from emoflow.formats.options import ReadOptions

log = logging.getLogger(__name__)

_FORMATS = ("text", "html", "csv", "json")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="+",
        metavar="RESULTS",
        help="records from `analyze`: a file, a folder, - or a labelled split",
    )
    output.configure(parser)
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
    format = arguments.format or output.format_by_ending(arguments.output, (*_FORMATS, "semeval"))
    output.check_not_an_input(arguments.output, arguments.results)

    from emoflow.models.language import warn_of_other_languages
    from emoflow.report import summary as writers
    from emoflow.summary.corpus import Corpus, Scope
    from emoflow.summary.summariser import Summariser

    faults = Faults()
    corpus = Corpus(Scope(arguments.role, arguments.speaker, arguments.by))
    results = inputs.each(arguments.results, ReadOptions(on_fault=faults))
    each = warn_of_other_languages(results, ["en"], "the model that groups causes")
    for result in tqdm(each, unit=" conversations", delay=2, leave=False, disable=None):
        corpus.add(result)
    if faults.count and not corpus.analyses:
        raise ReportedError
    if corpus.failures:
        log.warning("left out conversations that were not analysed: %d", corpus.failures)
    summariser = Summariser(corpus, redact=arguments.redact)
    with output.opened(arguments.output, is_complete=not faults.count) as out:
        summary = summariser.summary()
        if format == "html":
            writers.write_html(summary, out, summariser.shown)
        elif format == "csv":
            writers.write_csv(summary, out)
        elif format in ("json", "semeval"):
            writers.write_json(summary, out)
        else:
            writers.write_text(summary, out)
    if arguments.output:
        log.info("wrote %s", arguments.output)
    if faults.count:
        raise InputError(str(faults))
