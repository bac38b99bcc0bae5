"""Score predictions against gold labels."""

import argparse
import json
import sys

from emoflow.cli.values import share
from emoflow.core.flow import COVERAGE
from emoflow.evaluation.scoring import evaluate
from emoflow.report import scores


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="a labelled file, or a split such as ecf:test")
    parser.add_argument("predictions", metavar="PREDICTIONS", help="a file of predictions")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--coverage",
        type=share,
        default=COVERAGE,
        metavar="X",
        help="the share of cause links that core events explain (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    result = evaluate(arguments.gold, arguments.predictions, coverage=arguments.coverage)
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        scores.write(result, sys.stdout)
