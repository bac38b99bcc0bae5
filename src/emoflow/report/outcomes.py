"""The table that `traces` prints at the end of a run."""

from collections.abc import Mapping, Sequence
from typing import TextIO

from rich.table import Table

from emoflow.core.failure import Failure
from emoflow.report.console import console, inert

_STAGES = ("template", "teacher", "verifier", "refiner")


def write(
    outcomes: Mapping[tuple[str, str], int],
    kept: int,
    tried: int,
    failures: Sequence[Failure],
    out: TextIO,
) -> None:
    """`outcomes` counts attempts, by stage and outcome."""
    terminal = console(out)
    for failure in failures:
        terminal.print(inert(f"never passed: {failure.id}: {failure.error}"), soft_wrap=True)
    table = Table("stage", "outcome", box=None, pad_edge=False)
    table.add_column("count", justify="right")
    for stage, outcome in sorted(outcomes, key=lambda key: (_STAGES.index(key[0]), key[1])):
        table.add_row(stage, outcome, f"{outcomes[stage, outcome]:,}")
    totals = {"kept": kept, "made": tried - len(failures), "never passed": len(failures)}
    for outcome, number in totals.items():
        table.add_row("conversations", outcome, f"{number:,}")
    terminal.print(table)
