"""A summary as a page, as text, as CSV and as JSON."""

import json
from typing import Any, TextIO

import msgspec
from rich.table import Column, Table

from emoflow.core.emotions import EMOTIONS
from emoflow.core.quotes import shorten
from emoflow.report import page, sheets
from emoflow.report.console import console, inert
from emoflow.summary.findings import Summary, Theme
from emoflow.summary.summariser import Summariser

_PAGE_THEMES, _PAGE_THEMES_PER_EMOTION = 50, 20
_TEXT_THEMES, _TEXT_ROWS = 20, 10
_TEXT_QUOTE_CHARS = 100


def write_html(summariser: Summariser, out: TextIO) -> None:
    """The page has a whole summary for each choice of emotion, so it computes no figure itself.

    Of the conversations, it has only those of its examples.
    """
    first = summariser.summary(max_themes=_PAGE_THEMES)
    choices = [] if first.emotion else first.emotions
    others = [summariser.summary(emotion, _PAGE_THEMES_PER_EMOTION) for emotion in choices]
    summaries = msgspec.to_builtins([first, *others])
    view_by_number: dict[int, int] = {}
    for summary in summaries:
        for item in (*summary["themes"], *summary["before_recovery"]):
            for example in item["examples"]:
                del example["source"]
                example["view"] = view_by_number.setdefault(example["number"], len(view_by_number))
    views = list(map(page.view, summariser.presenter.conversations(view_by_number)))
    out.write(page.of_views(views, "summary", summaries=summaries))


def to_json_object(summariser: Summariser) -> dict[str, Any]:
    content: dict[str, Any] = msgspec.to_builtins(summariser.summary())
    return content


def write_json(summariser: Summariser, out: TextIO) -> None:
    # In ASCII, so that no character of it can control a terminal.
    json.dump(to_json_object(summariser), out, indent=1)
    out.write("\n")


def write_csv(summariser: Summariser, out: TextIO) -> None:
    summary = summariser.summary()
    emotions = [summary.emotion] if summary.emotion else EMOTIONS
    groups = [group.name for group in summary.groups]
    header = [
        *("rank", "theme", "conversations", "share", "triplets", *emotions),
        *(f"{summary.by}: {name}" for name in groups),
        *(f"{summary.period}: {name}" for name in summary.periods),
        *("examples", "is_category"),
    ]
    rows = (
        [
            *(theme.rank, theme.name, theme.conversations, theme.share, theme.triplets),
            *(theme.emotions.get(emotion, 0) for emotion in emotions),
            *(theme.groups.get(name, 0) for name in groups),
            *(theme.periods.get(name, 0) for name in summary.periods),
            "\n".join(dict.fromkeys(example.quote for example in theme.examples)),
            theme.is_category,
        ]
        for theme in summary.themes
    )
    sheets.write_table([header, *rows], out)


def write_text(summariser: Summariser, out: TextIO) -> None:
    summary, terminal = summariser.summary(max_themes=_TEXT_THEMES), console(out)

    def table(title: str, header: list[str], rows: list[list[Any]]) -> None:
        if rows:
            grid = Table(*(Column(name, overflow="fold") for name in header), box=None)
            for row in rows:
                grid.add_row(*("\n".join(map(inert, _lines(cell))) for cell in row))
            terminal.print(f"\n{inert(title)}", style="bold")
            terminal.print(grid)

    for line in _introduction(summary):
        terminal.print(inert(line))
    table(
        "Themes",
        ["conversations", "theme", "emotions"],
        [
            [f"{t.conversations:,} ({t.share:.1%})", _name_and_quote(t), _counts(t.emotions)]
            for t in summary.themes
        ],
    )
    table(
        f"By {summary.by}",
        ["group", "conversations", "emotions", "largest theme"],
        [
            [g.name, g.conversations, _shares(g.emotions, g.conversations), g.largest_theme or ""]
            for g in summary.groups
        ],
    )
    table(
        "Whose turns cause emotions in others",
        ["who", "turns", "emotions caused"],
        [
            [party.name, party.turns, _counts(party.caused)]
            for party in summary.roles + summary.speakers[:_TEXT_ROWS]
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


def _introduction(summary: Summary) -> list[str]:
    counted = _counted(summary.conversations, "conversation")
    if summary.whose:
        counted += f", only the emotions of {summary.whose}"
    if summary.emotion:
        counted += f", only {summary.emotion}"
    endings = {ending: count for ending, count in summary.endings.items() if count}
    return [
        f"{counted}: {_shares(summary.emotions, summary.conversations)}",
        f"How they ended: {_counts(endings) or 'none to count'}",
        f"{_counted(summary.triplets, 'cause')} gave {_counted(summary.theme_count, 'theme')}."
        f" Not in any theme: {_counted(summary.stock_triplets, 'stock phrase')}"
        f" and {_counted(summary.lone_triplets, 'one-off cause')}.",
    ]


def _name_and_quote(theme: Theme) -> list[str]:
    if theme.quote is None:
        return [theme.name]
    return [theme.name, f"  “{shorten(theme.quote, _TEXT_QUOTE_CHARS)}”"]


def _lines(cell: object) -> list[str]:
    return cell if isinstance(cell, list) else [str(cell)]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _shares(counts: dict[str, int], total: int) -> str:
    return (
        ", ".join(f"{name} {count / total:.0%}" for name, count in counts.items()) or "no emotion"
    )
