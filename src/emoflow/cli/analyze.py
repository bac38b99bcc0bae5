"""Say who felt what, and why."""

import argparse
from pathlib import Path

from emoflow.cli import inputs, model, output
from emoflow.cli.arguments import add_media, count, input_paths
from emoflow.extras import require
from emoflow.models import families
from emoflow.pipeline.analysis import SHARDS, AnalysisJob, run_analysis
from emoflow.pipeline.destinations import check_not_an_input, is_file
from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.shards import check_shard_folder


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    output.configure(parser, "default: by the ending of -o (.json is semeval), else text")
    model.configure(parser)
    either = parser.add_mutually_exclusive_group()
    add_media(either, "for the report to play")
    either.add_argument(
        "--no-audio", action="store_true", help="leave a recording's sound out of the report"
    )
    group = parser.add_argument_group("long runs")
    group.add_argument(
        "--resume", action="store_true", help="continue a stopped run that had the same -o"
    )
    group.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="run on a Ray cluster: auto, HOST:PORT or local. With no ending, -o is a folder",
    )
    group.add_argument(
        "--workers", type=count, metavar="N", help="on Ray (default: one for each core)"
    )


def run(arguments: argparse.Namespace) -> None:
    format = _choose_format(arguments)
    _check(arguments, format)
    job = AnalysisJob(
        inputs=arguments.inputs,
        reading=inputs.reading_options(arguments),
        transcription=inputs.transcription_options(arguments),
        model_options=model.load_options(arguments),
        output=arguments.output,
        format=format,
        rows=arguments.rows,
        media=arguments.media,
        with_audio=not arguments.no_audio,
        resume=arguments.resume,
        ray_address=arguments.ray,
        ray_workers=arguments.workers,
    )
    run_analysis(job)


def _choose_format(arguments: argparse.Namespace) -> str:
    path: Path | None = arguments.output
    format = output.chosen_format(arguments, json_means="semeval")
    is_folder = path and (path.is_dir() or (is_file(path) and not path.suffix))
    if arguments.ray and is_folder and format in (None, "jsonl"):
        return SHARDS
    return format or "text"


def _check(arguments: argparse.Namespace, format: str) -> None:
    check_not_an_input(arguments.output, input_paths(arguments))
    if (arguments.media or arguments.no_audio) and format != "html":
        raise UsageError("--media and --no-audio are for the report; write one with -o FILE.html")
    if arguments.resume and not (format == SHARDS or is_file(arguments.output)):
        raise UsageError("--resume continues a run that wrote a file; name that file with -o")
    if arguments.workers and not arguments.ray:
        raise UsageError("--workers is for --ray; without it, every core is used already")
    if arguments.ray:
        if families.is_url(arguments.model):
            raise UsageError("--ray cannot speed up a server; raise --concurrency")
        require("ray", "--ray")
    if format == SHARDS:
        check_shard_folder(arguments.output)
