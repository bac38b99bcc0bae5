"""A summary as a page, as text, as CSV and as JSON."""

import json
from collections.abc import Callable
from typing import Any, TextIO

import msgspec
from rich.table import Column, Table

from emoflow.core.conversation import Analysis
from emoflow.core.emotions import EMOTIONS
from emoflow.report import page, sheets
from emoflow.report.console import console, inert
from emoflow.summary.findings import Summary, Theme

_PAGE_THEMES, _PAGE_THEMES_AN_EMOTION = 50, 20
_TEXT_ROWS = 10


def write_html(summary: Summary, out: TextIO, shown: Callable[[int], Analysis]) -> None:
    """The page holds its leading themes, and of the conversations only their examples."""
    ranks = {theme.rank for theme in summary.themes[:_PAGE_THEMES]}
    for emotion in EMOTIONS:
        ranks |= {theme.rank for theme in _leading(summary, emotion)[:_PAGE_THEMES_AN_EMOTION]}
    themes = [theme for theme in summary.themes if theme.rank in ranks]
    data = msgspec.to_builtins(msgspec.structs.replace(summary, themes=themes))
    places: dict[int, int] = {}
    for own in (*data["themes"], *data["before_recovery"]):
        for example in own["examples"]:
            del example["source"]
            example["view"] = places.setdefault(example["number"], len(places))
    views = [page.view(shown(number)) for number in places]
    limits = {"all": _PAGE_THEMES, "one": _PAGE_THEMES_AN_EMOTION, "found": len(summary.themes)}
    out.write(page.of_views(views, "summary", summary=data, limits=limits))


def _leading(summary: Summary, emotion: str) -> list[Theme]:
    own = (theme for theme in summary.themes if emotion in theme.emotions)
    return sorted(own, key=lambda theme: -theme.emotions[emotion])


def write_json(summary: Summary, out: TextIO) -> None:
    # ASCII, so that no character in it acts on a terminal.
    json.dump(msgspec.to_builtins(summary), out, indent=1)
    out.write("\n")


def write_csv(summary: Summary, out: TextIO) -> None:
    groups = [group.name for group in summary.groups]
    header = [
        *("rank", "theme", "conversations", "share", "triplets", *EMOTIONS),
        *(f"{summary.by}: {name}" for name in groups),
        *(f"{summary.period}: {name}" for name in summary.periods),
        "examples",
    ]
    rows = (
        [
            *(theme.rank, theme.name, theme.conversations, theme.share, theme.triplets),
            *(theme.emotions.get(emotion, 0) for emotion in EMOTIONS),
            *(theme.groups.get(name, 0) for name in groups),
            *(theme.periods.get(name, 0) for name in summary.periods),
            "\n".join(example.quote for example in theme.examples),
        ]
        for theme in summary.themes
    )
    sheets.write_table([header, *rows], out)


def write_text(summary: Summary, out: TextIO) -> None:
    terminal, total = console(out), summary.conversations

    def table(title: str, header: list[str], rows: list[list[Any]]) -> None:
        if rows:
            grid = Table(*(Column(name, overflow="fold") for name in header), box=None)
            for row in rows:
                grid.add_row(*(inert(str(cell)) for cell in row))
            terminal.print(f"\n{inert(title)}", style="bold")
            terminal.print(grid)

    whose = f", emotions of {summary.whose}" if summary.whose else ""
    terminal.print(inert(f"{total:,} conversations{whose}: {_shares(summary.emotions, total)}"))
    terminal.print(
        f"{summary.triplets:,} causes gave {len(summary.themes):,} themes. In none are"
        f" {summary.stock_triplets:,} stock phrases"
        f" and {summary.lone_triplets:,} that do not recur."
    )
    table(
        "Themes",
        ["conversations", "most central quote", "emotions"],
        [
            [f"{t.conversations:,} ({t.share:.1%})", f"“{t.name}”", _counts(t.emotions)]
            for t in summary.themes[: 2 * _TEXT_ROWS]
        ],
    )
    table(
        f"By {summary.by}",
        ["group", "conversations", "emotions", "leading theme"],
        [
            [g.name, g.conversations, _shares(g.emotions, g.conversations), _top(summary, g.name)]
            for g in summary.groups
        ],
    )
    table(
        "Whose turns move others",
        ["who", "turns", "emotions caused in others"],
        [
            [p.name, p.turns, _counts(p.caused)]
            for p in summary.roles + summary.speakers[:_TEXT_ROWS]
        ],
    )
    table(
        "Common shifts",
        ["shift", "times"],
        [[f"{s.before} → {s.after}", s.count] for s in summary.shifts[:_TEXT_ROWS]],
    )
    table(
        f"Before a recovery ({summary.recoveries:,} of {summary.replies:,} replies led to one)",
        ["recovered", "reply"],
        [[f"{r.recoveries} of {r.replies}", f"“{r.name}”"] for r in summary.before_recovery],
    )


def _top(summary: Summary, group: str) -> str:
    own = (theme for theme in summary.themes if group in theme.groups)
    theme = max(own, key=lambda theme: theme.groups[group], default=None)
    return f"“{theme.name}”" if theme else ""


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _shares(counts: dict[str, int], total: int) -> str:
    return (
        ", ".join(f"{name} {count / total:.0%}" for name, count in counts.items()) or "no emotion"
    )
