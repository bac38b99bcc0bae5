"""Rebuild the tables and the plot of docs/results.md. Run it on an idle machine.

Usage: results.py TWOSTEP_DIR REASONER_DIR PREDICTIONS_DIR
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from matplotlib.figure import Figure
from measure import Cost, analyze_command, measure_command, write_records

import emoflow
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout

DOCS = Path(__file__).parents[1] / "docs"
GOLD = "ecf:test"
RELEASED_PREDICTIONS = {"NUS-Emo": "nus-emo-ecf-test.json", "GPT-4o": "gpt-4o-ecf-test.json"}
SCORES = {
    "weighted_f1_6": "6 Avg",
    "weighted_f1_4": "4 Avg",
    "span_strict_f1": "spans, strict",
    "span_proportional_f1": "spans, proportional",
    "shift_f1": "shifts",
    "core_f1": "core events",
    "segment_f1": "segments",
}
QUOTED = {
    "ECFlow, 7B": ("text, audio, video", 46.95, 48.20, None, None, 73.39, 66.36, 44.84),
    "ECFlow, 7B, RL only": ("text", 42.98, 45.25),
    "M3HG": ("text, audio, video", 40.07, 41.96, None, None, 64.21, 57.12, 36.10),
    "SHARK": ("text", 32.24, 34.33),
    "GPT-5, zero-shot": ("", 26.32),
}
# With the paper's input lengths, the two-step system is slow, so it gets every 16th conversation.
SAMPLE_STEP = 16


class Run(NamedTuple):
    rate: float
    """Utterances per second, after the model is loaded."""
    megabytes: float


def time_analysis(
    folder: Path, conversations: list[emoflow.Conversation], *flags: str | Path
) -> Run:
    """Time `analyze`, minus its start-up time. The predictions are left in out.jsonl."""

    def run(inputs: list[emoflow.Conversation]) -> Cost:
        command = analyze_command(write_records(folder / "in.jsonl", inputs), folder / "out.jsonl")
        (folder / "out.jsonl").unlink(missing_ok=True)
        return measure_command([*command, *flags], is_done=(folder / "out.jsonl").exists)

    hello = [emoflow.from_record({"utterances": [{"text": "Hello."}]})]
    startup_s = min(run(hello).seconds for _ in range(2))
    whole = run(conversations)
    return Run(
        sum(len(c.utterances) for c in conversations) / (whole.seconds - startup_s), whole.megabytes
    )


def with_paper_lengths(model: Path, folder: Path) -> Path:
    """A copy of the two-step model that reads as much text as the paper's models do."""
    copy = shutil.copytree(model, folder / "published")
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest |= {"classifier": ClassifierLayout(), "extractor": ExtractorLayout()}
    (copy / "manifest.json").write_bytes(msgspec.json.encode(manifest))
    return copy


def table(header: list[str], rows: list[list[str]]) -> str:
    padded = (
        row + [""] * (len(header) - len(row)) for row in (header, ["---"] * len(header), *rows)
    )
    return "".join(f"| {' | '.join(row)} |\n" for row in padded)


def score_table(scores: dict[str, dict[str, Any]]) -> str:
    def cell(system_scores: dict[str, Any], key: str) -> str:
        if key not in system_scores:
            return ""
        low, high = system_scores["intervals"][key]
        return f"{system_scores[key]:.1f} ({low:.1f}–{high:.1f})"

    rows = [
        [
            name,
            "measured, from released predictions" if name in RELEASED_PREDICTIONS else "measured",
        ]
        + [cell(system_scores, key) for key in SCORES]
        for name, system_scores in scores.items()
    ]
    rows += [
        [
            f"{name} ({modalities})" if modalities else name,
            "quoted",
            *(f"{v:.2f}" if v else "" for v in values),
        ]
        for name, (modalities, *values) in QUOTED.items()
    ]
    return table(["system", "figures", *SCORES.values()], rows)


def cost_table(runs: dict[str, Run]) -> str:
    encoder_rate = runs["base-en"].rate
    rows = [
        [name, f"{run.rate:.1f}", f"{run.megabytes:,.0f}", f"{encoder_rate / run.rate:.0f}×"]
        for name, run in runs.items()
    ]
    return table(["system", "utterances per second", "peak MB", "time ÷ base-en's time"], rows)


def plot(scores: dict[str, dict[str, Any]], runs: dict[str, Run]) -> Figure:
    figure = Figure(figsize=(7.5, 4.4), layout="constrained")
    panel = figure.add_subplot(xscale="log", ylim=(0, 50), ylabel="6 Avg on ECF test")
    panel.set_xlabel("seconds for 1,000 utterances on two cores")
    lines = {f"{name}, quoted": QUOTED[name][1] for name in ("ECFlow, 7B", "M3HG", "SHARK")}
    lines |= {f"{name}, rescored": scores[name]["weighted_f1_6"] for name in RELEASED_PREDICTIONS}
    for name, value in lines.items():
        panel.axhline(value, color="0.75", linestyle=":")
        panel.text(1.01, value, name, transform=panel.get_yaxis_transform(), va="center", size=8)
    for name in (name for name in runs if name in scores):
        x, y = 1000 / runs[name].rate, scores[name]["weighted_f1_6"]
        low, high = scores[name]["intervals"]["weighted_f1_6"]
        panel.errorbar(x, y, [[y - low], [high - y]], fmt="o", capsize=3, label=name)
    panel.legend(loc="lower left")
    return figure


def main(folder: Path, twostep: Path, reasoner: Path, predictions: Path) -> None:
    conversations = list(emoflow.read(GOLD))
    systems: dict[str, tuple[str | Path, ...]] = {
        "base-en": ("--model", "base-en"),
        "two-step": ("--model", twostep),
        "small reasoner": (
            "--model",
            reasoner,
            "--spans",
            "base-en",
            "--retries",
            "0",
            "--no-cache",
        ),
    }
    scores, runs = {}, {}
    for name, flags in systems.items():
        runs[name] = time_analysis(folder, conversations, *flags)
        scores[name] = emoflow.evaluate(GOLD, folder / "out.jsonl")
        print(name, runs[name], json.dumps(scores[name]), flush=True)
    published = ("--model", with_paper_lengths(twostep, folder))
    sample = conversations[::SAMPLE_STEP]
    runs["two-step, with the paper's input lengths"] = time_analysis(folder, sample, *published)
    scores |= {
        name: emoflow.evaluate(GOLD, predictions / file)
        for name, file in RELEASED_PREDICTIONS.items()
    }

    page = (DOCS / "results.md").read_text()
    for mark, rows in (("scores", score_table(scores)), ("costs", cost_table(runs))):
        page = re.sub(rf"(?s)(<!-- {mark} -->\n).*?(<!-- end -->)", rf"\1\n{rows}\n\2", page)
    (DOCS / "results.md").write_text(page)
    plot(scores, runs).savefig(DOCS / "results.png", dpi=110)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(Path, sys.argv[1:]))
