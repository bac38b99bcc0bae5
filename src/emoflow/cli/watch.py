"""Judge each turn as it arrives, and raise an alert when someone gets upset."""

import argparse
import sys

from emoflow.cli import model
from emoflow.cli.arguments import assignment, count, share
from emoflow.core.errors import InputError
from emoflow.formats.files import STDIN
from emoflow.formats.options import parse_gap
from emoflow.pipeline.open_conversations import LiveOptions
from emoflow.pipeline.options import parse_roles
from emoflow.pipeline.watching import watch

_DEFAULTS = LiveOptions()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        default=STDIN,
        metavar="FILE",
        help="a file to follow as it grows, with a turn on each line (default: standard input)",
    )
    configure_live(parser)
    parser.add_argument(
        "--speaker-role",
        type=assignment,
        action="append",
        default=[],
        metavar="NAME=ROLE",
        help="a role for a speaker who has none, or with * for all others; may be repeated",
    )
    model.configure_encoder(parser)


def configure_live(parser: argparse.ArgumentParser) -> None:
    """The flags that `serve` has too."""
    group = parser.add_argument_group("live conversations")
    group.add_argument(
        "--alert",
        type=share,
        default=_DEFAULTS.alert_threshold,
        metavar="X",
        help="alert when a turn is at least this upset, from 0 to 1 (default: %(default)s)",
    )
    group.add_argument(
        "--max-open",
        type=count,
        default=_DEFAULTS.max_open,
        metavar="N",
        help="the most open conversations (default: %(default)s)",
    )
    group.add_argument(
        "--idle",
        type=_seconds,
        default=_DEFAULTS.idle_s,
        metavar="TIME",
        help=f"forget a conversation after this silence (default: {_DEFAULTS.idle_s / 60:.0f}m)",
    )


def live_options(arguments: argparse.Namespace) -> LiveOptions:
    return LiveOptions(
        alert_threshold=arguments.alert,
        max_open=arguments.max_open,
        idle_s=arguments.idle,
        speaker_roles=parse_roles(getattr(arguments, "speaker_role", [])),
    )


def run(arguments: argparse.Namespace) -> None:
    model_options = {key: getattr(arguments, key) for key in ("model", "device", "min_confidence")}
    watch(arguments.source, model_options, live_options(arguments), sys.stdout)


def _seconds(text: str) -> float:
    try:
        length = parse_gap(text)
    except InputError:
        length = None
    if not length:
        raise argparse.ArgumentTypeError("give a time above 0 with its unit, as in 90s, 30m or 2h")
    return length.total_seconds()
