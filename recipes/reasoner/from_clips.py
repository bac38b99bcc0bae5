"""Run a reasoner's recipe from raw clips to a score: cues, traces, then SFT and GRPO.

The recipe says which cues and which traces are needed. Run the same command again to resume.
docs/from-clips.md has examples.
"""

import argparse
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from emoflow import EmoflowError
from emoflow.cli.main import main as run_emoflow
from emoflow.training.reasoner.recipe import Recipe, load_recipe

SPLITS = ("train", "valid", "test")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("recipe", type=Path, metavar="RECIPE.toml")
    add("--clips", required=True, metavar="DIR", help="a folder with a clip for each utterance")
    for split in SPLITS:
        add(f"--{split}", required=split != "test", metavar="GOLD", help="a labelled file or split")
    add("-o", "--output", type=Path, metavar="DIR", help="default: runs/NAME-from-clips")
    for command in ("cues", "traces"):
        help = f"flags for `emoflow {command}`, in one pair of quotes"
        add(f"--{command}", type=shlex.split, default=[], metavar="FLAGS", help=help)
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as in `emoflow train`")
    add("--launch", type=shlex.split, metavar="COMMAND", help="such as `accelerate launch ...`")
    add("--prepare-only", action="store_true", help="stop before training, to review the traces")
    add("--allow-gaps", action="store_true", help="go on if some cues or traces could not be made")
    return parser.parse_args(argv)


def needs_traces(recipe: Recipe) -> bool:
    return "sft" in recipe.stages and recipe.prompt.style != "direct"


def prepare(arguments: argparse.Namespace, recipe: Recipe, folder: Path) -> None:
    modalities = ["--modalities", recipe.prompt.modalities]
    trace_flags = [*modalities, "--style", recipe.prompt.style, *arguments.traces]
    traces = folder / "traces.jsonl"
    # A mistake in the teacher's flags must show before any cue is paid for.
    if needs_traces(recipe) and not traces.exists():
        write(traces, ["traces", arguments.train, *trace_flags, "--dry-run"], allow_gaps=False)
    for split in SPLITS:
        if gold := getattr(arguments, split):
            command = ["cues", gold, "--media", arguments.clips, *modalities, *arguments.cues]
            write(folder / f"{split}.jsonl", command, arguments.allow_gaps)
    if needs_traces(recipe):
        write(traces, ["traces", str(folder / "train.jsonl"), *trace_flags], arguments.allow_gaps)


def write(output: Path, command: list[str], allow_gaps: bool) -> None:
    """A command that fails for only some turns or conversations still writes its output."""
    print(f"from_clips: {command[0]} for {command[1]}", file=sys.stderr)
    before = modified_at(output)
    status = run_emoflow([*command, "-o", str(output)])
    has_gaps = status == 1 and modified_at(output) != before
    if has_gaps and not allow_gaps:
        sys.exit(
            f"from_clips: {output} has gaps; mend their cause and run this again,"
            " or add --allow-gaps to go on with them"
        )
    if status and not has_gaps:
        sys.exit(status)


def modified_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def train(arguments: argparse.Namespace, recipe: Recipe, folder: Path) -> int:
    settings = [
        *arguments.set,
        f"data.train={folder / ('traces.jsonl' if needs_traces(recipe) else 'train.jsonl')}",
        f"data.valid={folder / 'valid.jsonl'}",
        f"data.test={folder / 'test.jsonl' if arguments.test else '[]'}",
    ]
    command = ["train", str(arguments.recipe), "-o", str(folder / "model")]
    command += [f"--set={setting}" for setting in settings]
    if arguments.launch:
        return subprocess.call([*arguments.launch, "-m", "emoflow", *command])
    return run_emoflow(command)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    try:
        recipe = load_recipe(arguments.recipe, arguments.set)
    except EmoflowError as error:
        sys.exit(f"from_clips: {error}")
    if recipe.prompt.modalities == "T":
        sys.exit(f"from_clips: {arguments.recipe} reads only text; run it with `emoflow train`")
    if needs_traces(recipe) and not arguments.traces:
        sys.exit('from_clips: the recipe needs a teacher; add --traces "--teacher URL --llm NAME"')
    folder = arguments.output or Path("runs", f"{recipe.name}-from-clips")
    folder.mkdir(parents=True, exist_ok=True)
    # Training resumes only on the same data, and another try could fill a gap in it.
    if (folder / "model").exists():
        print("from_clips: training has begun, so its cues and traces are kept", file=sys.stderr)
    else:
        prepare(arguments, recipe, folder)
    return 0 if arguments.prepare_only else train(arguments, recipe, folder)


if __name__ == "__main__":
    sys.exit(main())
