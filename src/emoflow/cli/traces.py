"""Write reasoning traces for labelled conversations, to train an LLM on. Run it again to resume."""

import argparse
import logging
import sys
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from emoflow.cli import llm
from emoflow.core.errors import ModelError, error_context
from emoflow.datasets import splits
from emoflow.formats import records
from emoflow.formats.options import ReadOptions
from emoflow.models import families
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending, open_output
from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.inputs import Inputs
from emoflow.reasoner.loading import connect
from emoflow.reasoner.settings import Settings
from emoflow.report import outcomes
from emoflow.storage import file_lock
from emoflow.traces.estimate import estimate
from emoflow.traces.history import TEMPLATE
from emoflow.traces.pipeline import Pipeline, Role
from emoflow.traces.run import Run

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold", metavar="GOLD", help="a labelled file, or a split such as ecf:train"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PATH")
    parser.add_argument(
        "--teacher",
        required=True,
        metavar=f"URL|{TEMPLATE}",
        help=f"the server that writes the traces; {TEMPLATE} writes them by rule, offline",
    )
    parser.add_argument("--llm", metavar="NAME", help="the teacher's name at that server")
    for stage, more in (("verifier", "|none"), ("refiner", "")):
        parser.add_argument(f"--{stage}", metavar=f"URL{more}", help="default: the teacher's")
        parser.add_argument(f"--{stage}-llm", metavar="NAME", help="default: the teacher's")
    parser.add_argument("--style", choices=("appraisal", "free"), help="default: appraisal")
    parser.add_argument("--dry-run", action="store_true", help="only estimate the tokens")
    llm.add_settings(parser, "modalities", "max_tokens", "retries", "concurrency", "timeout")
    llm.add_no_schema(parser)


def run(arguments: argparse.Namespace) -> None:
    path: Path = arguments.output
    pipeline = _pipeline(arguments)
    format_by_ending(path, ["jsonl"])
    check_not_an_input(path, [arguments.gold])
    if str(path) == "-" or (path.exists() and not path.is_file()):
        raise UsageError("the traces must go to a file, which a later run builds on")
    gold = splits.labelled(Inputs([arguments.gold], ReadOptions()))
    with file_lock(path):
        earlier = records.load(path) if path.exists() and path.stat().st_size else []
        with error_context(str(path)):
            planned = Run.plan(pipeline, gold, earlier)
        cost = estimate(pipeline, (job.gold for job in planned.jobs))
        plan = f"traces to make: {len(planned.jobs):,}"
        if cost.requests:
            plan += (
                f"; if each passes at once, {cost.requests:,} requests of about"
                f" {cost.prompt_tokens:,} prompt and {cost.answer_tokens:,} answer tokens in all,"
                " less those in the cache"
            )
        if arguments.dry_run:
            print(plan)
            return
        log.info("%s", plan)
        _make_traces(planned, path)
    _report_outcome(planned, len(gold), path)


def _pipeline(arguments: argparse.Namespace) -> Pipeline:
    settings = Settings.of(llm.given_settings(arguments))
    others = (arguments.verifier, arguments.verifier_llm, arguments.refiner, arguments.refiner_llm)
    if arguments.teacher == TEMPLATE:
        if arguments.llm or any(others):
            raise UsageError(f"--teacher {TEMPLATE} asks no LLM; leave out those named")
        return Pipeline(settings)
    if not families.is_url(arguments.teacher) or not arguments.llm:
        raise UsageError(f"give --teacher URL with --llm NAME, or --teacher {TEMPLATE}")
    roles = {"teacher": Role(arguments.llm, connect(arguments.teacher, arguments.llm, settings))}
    if settings.style == "free" or arguments.verifier == "none":
        if any(other not in (None, "none") for other in others):
            raise UsageError("these traces are not verified; name no verifier or refiner")
        return Pipeline(settings, roles)
    for stage in ("verifier", "refiner"):
        url = getattr(arguments, stage) or arguments.teacher
        name = getattr(arguments, f"{stage}_llm") or arguments.llm
        if not families.is_url(url):
            raise UsageError(f"--{stage} takes a server's URL; name a model with --{stage}-llm")
        # The teacher's key goes to no other server.
        key = None if url == arguments.teacher else f"EMOFLOW_{stage.upper()}_API_KEY"
        roles[stage] = Role(name, connect(url, name, settings, key))
    return Pipeline(settings, roles)


def _make_traces(planned: Run, path: Path) -> None:
    try:
        with open_output(path) as out, closing(planned.work()) as done:
            count = len(planned.jobs)
            for _ in tqdm(done, total=count, unit=" traces", delay=2, leave=False, disable=None):
                pass
            records.write(filter(None, planned.records.values()), out)
    finally:
        for stage, role in planned.pipeline.roles.items():
            log.info("the %s used %s", stage, role.client.usage)


def _report_outcome(planned: Run, total: int, path: Path) -> None:
    outcomes.write(
        planned.outcomes, total - len(planned.jobs), len(planned.jobs), planned.failures, sys.stdout
    )
    failed = path.with_name(f"{path.stem}.failed.jsonl")
    if not planned.failures:
        failed.unlink(missing_ok=True)
        return
    with open_output(failed) as out:
        records.write(planned.failures, out)
    raise ModelError(
        f"{len(planned.failures):,} of {total:,} conversations got no new trace;"
        f" {failed} has their histories"
    )
