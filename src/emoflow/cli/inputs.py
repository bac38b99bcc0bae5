"""The inputs of `analyze`, `convert` and `cues`, and the flags that say how to read them."""

import argparse
from dataclasses import replace
from pathlib import Path

from emoflow.cli.arguments import add_option, count
from emoflow.core.errors import InputError
from emoflow.formats.options import ReadOptions
from emoflow.media.options import DEFAULT_WHISPER, TranscriptionOptions
from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.inputs import Inputs
from emoflow.pipeline.options import READING_OPTIONS, parse_reading_options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a file, a folder, a zip, - for standard input, or a split such as ecf:test",
    )
    group = parser.add_argument_group("reading")
    for option in READING_OPTIONS:
        add_option(group, option)
    group = parser.add_argument_group("reading a recording")
    either = group.add_mutually_exclusive_group()
    either.add_argument("--speakers", type=count, metavar="N", help="how many people speak")
    either.add_argument("--rttm", type=Path, metavar="FILE", help="who speaks when")
    group.add_argument("--language", metavar="CODE", help="such as en (default: as first heard)")
    group.add_argument(
        "--whisper",
        default=DEFAULT_WHISPER,
        metavar="SIZE|DIR",
        help="tiny, base, small, medium, large-v3 or large-v3-turbo (default: %(default)s)",
    )


def reading_options(arguments: argparse.Namespace) -> ReadOptions:
    try:
        return replace(parse_reading_options(vars(arguments)), announce=True)
    except InputError as error:
        raise UsageError(str(error)) from None


def transcription_options(arguments: argparse.Namespace) -> TranscriptionOptions:
    return TranscriptionOptions(
        speakers=arguments.speakers,
        rttm=arguments.rttm,
        language=arguments.language,
        whisper=arguments.whisper,
        use_gpu=getattr(arguments, "device", "auto") == "auto",
    )


def open_inputs(arguments: argparse.Namespace) -> Inputs:
    return Inputs(arguments.inputs, reading_options(arguments), transcription_options(arguments))
