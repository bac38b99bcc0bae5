"""The tables and the plot of docs/results.md. results.py measures what goes into them."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).parent / "results"
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
RELEASED = ("NUS-Emo", "GPT-4o")
SCORES = {
    "weighted_f1_6": "6 Avg",
    "weighted_f1_4": "4 Avg",
    "span_strict_f1": "spans, strict",
    "span_proportional_f1": "spans, proportional",
    "shift_f1": "shifts",
    "core_f1": "core events",
    "segment_f1": "segments",
}
EMOTIONS = ("anger", "disgust", "fear", "joy", "sadness", "surprise")


class Quoted(NamedTuple):
    """A system's figures in the ECFlow paper, in the order of that paper's columns."""

    modalities: str
    table_1: tuple[float, ...]
    """The six emotions, 6 Avg and 4 Avg."""
    table_2: tuple[float, ...] = ()
    """Shifts, core events and segments."""

    @property
    def scores(self) -> dict[str, float]:
        keys = ("weighted_f1_6", "weighted_f1_4", "shift_f1", "core_f1", "segment_f1")
        return dict(zip(keys, self.table_1[6:] + self.table_2, strict=False))


QUOTED = {
    "NUS-Emo": Quoted(
        "text, video",
        (34.02, 20.81, 15.19, 47.48, 34.78, 50.94, 40.25, 42.15),
        (68.05, 63.03, 40.60),
    ),
    "ECFlow, 7B": Quoted(
        "text, audio, video",
        (44.40, 30.14, 37.04, 52.65, 41.75, 51.99, 46.95, 48.20),
        (73.39, 66.36, 44.84),
    ),
    "ECFlow, 7B, RL only": Quoted("text", (38.61, 16.11, 20.93, 52.67, 38.62, 48.83, 42.98, 45.25)),
    "M3HG": Quoted(
        "text, audio, video",
        (36.08, 23.33, 9.88, 49.03, 32.41, 47.46, 40.07, 41.96),
        (64.21, 57.12, 36.10),
    ),
    "SHARK": Quoted("text", (28.65, 10.42, 5.33, 40.41, 25.35, 40.45, 32.24, 34.33)),
    "GPT-5, zero-shot": Quoted("text", (27.09, 16.82, 8.81, 24.55, 22.60, 35.39, 26.32, 26.32)),
}


def predictions_path(name: str) -> Path:
    return FOLDER / f"{name.replace(' ', '-')}.json"


def read_figures() -> dict[str, Any]:
    """`systems` has each row's scores, as [value, low, high]. `costs` has the timed runs."""
    return json.loads((FOLDER / "figures.json").read_bytes())


def save(figures: dict[str, Any]) -> None:
    (FOLDER / "figures.json").write_text(json.dumps(figures, indent=1) + "\n", encoding="utf-8")
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), figures), encoding="utf-8")
    save_plot(figures, PAGE.with_suffix(".png"))


def with_tables(page: str, figures: dict[str, Any]) -> str:
    systems = ranked(figures["systems"])
    tables = {
        "scores": score_table(systems),
        "emotions": emotion_table(systems),
        "costs": cost_table(figures["costs"]),
    }
    for mark, rows in tables.items():
        page = re.sub(rf"(?s)(<!-- {mark} -->\n).*?(<!-- end -->)", rf"\1\n{rows}\n\2", page)
    return page


def ranked(systems: dict[str, Any]) -> dict[str, Any]:
    """Our systems by falling 6 Avg, then the released ones. NUS-Emo ends beside its quoted row."""

    def place(name: str) -> tuple[bool, bool, float]:
        return name in QUOTED, name in RELEASED, -systems[name]["scores"]["weighted_f1_6"][0]

    return {name: systems[name] for name in sorted(systems, key=place)}


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def how_measured(name: str) -> str:
    if name in RELEASED:
        return "measured, from released predictions"
    return f"measured, from [kept predictions](../benchmarks/results/{predictions_path(name).name})"


def score_table(systems: dict[str, Any]) -> str:
    rows = []
    for name, system in systems.items():
        cells = {key: "{:.1f} ({:.1f}–{:.1f})".format(*v) for key, v in system["scores"].items()}
        rows.append([name, how_measured(name), *(cells.get(key, "") for key in SCORES)])
    for name, quoted in QUOTED.items():
        cells = {key: f"{value:.2f}" for key, value in quoted.scores.items()}
        rows.append(
            [f"{name} ({quoted.modalities})", "quoted", *(cells.get(k, "") for k in SCORES)]
        )
    return table(["system", "figures", *SCORES.values()], rows)


def emotion_table(systems: dict[str, Any]) -> str:
    rows = [
        [name, "measured", *(f"{system['per_emotion'][emotion]:.1f}" for emotion in EMOTIONS)]
        for name, system in systems.items()
    ]
    for name, quoted in QUOTED.items():
        cells = [f"{value:.2f}" for value in quoted.table_1[:6]]
        rows.append([f"{name} ({quoted.modalities})", "quoted", *cells])
    return table(["system", "figures", *EMOTIONS], rows)


def cost_table(costs: dict[str, Any]) -> str:
    encoder_rate = costs["base-en"]["rate"]
    rows = [
        [
            name,
            f"{run['rate']:.1f}",
            f"{run['megabytes']:,.0f}",
            f"{encoder_rate / run['rate']:.1f}×",
        ]
        for name, run in sorted(costs.items(), key=lambda item: -item[1]["rate"])
    ]
    return table(["system", "utterances per second", "peak MB", "time ÷ base-en's time"], rows)


def save_plot(figures: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    averages = {name: own["scores"]["weighted_f1_6"] for name, own in figures["systems"].items()}
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    panel = figure.add_subplot(xscale="log", ylim=(0, 50), ylabel="6 Avg on ECF test")
    panel.set_xlabel("seconds for 1,000 utterances on two cores")
    lines = {
        f"{name}, quoted": QUOTED[name].scores["weighted_f1_6"]
        for name in ("ECFlow, 7B", "M3HG", "SHARK")
    }
    lines |= {f"{name}, rescored": averages[name][0] for name in RELEASED}
    for name, value in lines.items():
        panel.axhline(value, color="0.75", linestyle=":")
        panel.text(1.01, value, name, transform=panel.get_yaxis_transform(), va="center", size=8)
    for name, run in figures["costs"].items():
        if name in averages:
            y, low, high = averages[name]
            errors = [[y - low], [high - y]]
            panel.errorbar(1000 / run["rate"], y, errors, fmt="o", capsize=3, label=name)
    panel.legend(loc="lower left")
    figure.savefig(path, dpi=110)
