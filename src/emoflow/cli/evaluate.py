"""Score predictions against gold labels, or compare two systems."""

import argparse
import json
import logging
import sys
from pathlib import Path

from emoflow.cli.arguments import share
from emoflow.core.flow import COVERAGE
from emoflow.datasets import splits
from emoflow.evaluation.scoring import compare, score_system
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending, open_output
from emoflow.pipeline.errors import UsageError
from emoflow.report import errors, scores

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="a labelled file, or a split such as ecf:test")
    parser.add_argument("predictions", metavar="PREDICTIONS", help="a file of predictions")
    parser.add_argument(
        "other", nargs="?", metavar="OTHER", help="a second system's, to compare with the first"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="PATH",
        help="write the scores here; to a .html, a confusion matrix and the misses",
    )
    parser.add_argument(
        "--coverage",
        type=share,
        default=COVERAGE,
        metavar="X",
        help="the share of cause links that core events explain (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    names = list(filter(None, (arguments.predictions, arguments.other)))
    format = format_by_ending(arguments.output, ("html", "json"), json_means="json")
    check_not_an_input(arguments.output, [arguments.gold, *names])
    if format == "html" and arguments.other:
        raise UsageError("the page shows one system's misses; write one for each")
    gold = splits.labelled(splits.load(arguments.gold))
    systems = [score_system(gold, name, arguments.coverage) for name in names]
    result = compare(*systems) if arguments.other else systems[0].result()
    with open_output(arguments.output) as out:
        if format == "html":
            out.write(errors.to_html(systems[0], Path(names[0]).name))
        for_scores = sys.stdout if format == "html" else out
        if arguments.json or format == "json":
            print(json.dumps(result, indent=2), file=for_scores)
        elif arguments.other:
            scores.write_comparison(result, names, for_scores)
        else:
            scores.write(result, for_scores)
    if arguments.output:
        log.info("wrote %s", arguments.output)
