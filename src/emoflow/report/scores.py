"""The result of an evaluation as tables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TextIO

from rich.console import Console
from rich.table import Table

from emoflow.evaluation.predictions import UNUSABLE
from emoflow.report.console import console, inert

_TITLE_BY_SCORE = {
    "weighted_f1_6": "triplets, 6 Avg",
    "weighted_f1_4": "triplets, 4 Avg",
    "pair_f1": "pairs",
    "shift_f1": "shifts",
    "core_f1": "core events",
    "segment_f1": "segments",
    "emotion_f1": "utterance emotions",
    "felt_f1": "utterance emotions, without neutral",
    "span_strict_f1": "spans, strict",
    "span_strict_micro_f1": "spans, strict, micro",
    "span_proportional_f1": "spans, proportional",
    "span_proportional_micro_f1": "spans, proportional, micro",
    "span_exact_match": "answers, exact match",
    "span_token_f1": "answers, token F1",
    "span_exact_match_each": "answers, exact match of each gold span",
}


def write(result: Mapping[str, Any], out: TextIO) -> None:
    terminal = console(out)
    print_table = partial(_print_table, terminal)
    print_table(
        ("score", "F1", "95% interval"),
        (
            (_TITLE_BY_SCORE[key], f"{result[key]:.2f}", f"{low:.2f} to {high:.2f}")
            for key, (low, high) in result["intervals"].items()
        ),
    )
    print_table(
        ("triplets of", "precision", "recall", "F1", "gold", "predicted"),
        (
            (emotion, *(f"{v:.2f}" if isinstance(v, float) else str(v) for v in values.values()))
            for emotion, values in result["per_emotion"].items()
        ),
    )
    if unusable := result["unusable"]:
        print_table(
            (f"{sum(unusable.values())} unusable entries", "count"),
            ((UNUSABLE[reason], str(number)) for reason, number in unusable.items()),
        )
    terminal.print(f"signature: {result['signature']}", soft_wrap=True)


def write_comparison(result: Mapping[str, Any], names: Sequence[str], out: TextIO) -> None:
    terminal = console(out)
    _print_table(
        terminal,
        ("score", "A", "B", "B − A", "95% interval", "p"),
        (
            (
                _TITLE_BY_SCORE[key],
                *(f"{result[side][key]:.2f}" for side in "ab"),
                f"{difference['difference']:+.2f}",
                "{:+.2f} to {:+.2f}".format(*difference["interval"]),
                f"{difference['p']:.3f}",
            )
            for key, difference in result["differences"].items()
        ),
    )
    for side, name in zip("ab", names, strict=True):
        scores = result[side]
        unusable = sum(scores["unusable"].values())
        line = f"{side.upper()}: {name}; unusable entries: {unusable}; {scores['signature']}"
        terminal.print(inert(line), soft_wrap=True)


def _print_table(terminal: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(headers[0], box=None, pad_edge=False)
    for header in headers[1:]:
        table.add_column(header, justify="right")
    for row in rows:
        table.add_row(*row)
    terminal.print(table)
    terminal.print()
