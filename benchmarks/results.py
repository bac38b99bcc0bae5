"""Measure a system on ECF test, keep its predictions, and rebuild docs/results.md.

results.py run NAME MODEL     run the model once and time it; use an idle machine
results.py keep NAME FILE     take predictions that already exist, and run no model
results.py page               only rebuild the page from results/figures.json
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import results_page
from measure import Cost, analyze_command, measure_command, write_records

import emoflow
from emoflow.core.answer import Answer
from emoflow.datasets import splits
from emoflow.evaluation.predictions import read_predictions
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout

GOLD = "ecf:test"
EXTRA_FLAGS = {"small reasoner": ("--spans", "base-en", "--retries", "0", "--no-cache")}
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


def submitted_pairs(answer: Answer) -> list[list[str]]:
    """The answer as in a SemEval submission, which gives a cause's words by position alone."""
    pairs = []
    for link in dict.fromkeys(answer.links):
        words = [f"_{span.first}_{span.stop}" for span in answer.spans if span.link == link]
        emotion = f"{link.emotion_id}_{link.emotion}"
        pairs += [[emotion, f"{link.cause_id}{each}"] for each in words or [""]]
    return pairs


def write_without_text(gold_name: str, predictions: Path, path: Path) -> None:
    """A conversation on which the model failed gets no pairs, so its triplets count as missed."""
    gold = splits.labelled(splits.load(gold_name))
    found = read_predictions(str(predictions), gold)
    if found.were_given_emotions or found.with_different_text:
        sys.exit(f"{predictions}: predict on {gold_name} itself, and without --gold-emotions")
    entries = (
        {"conversation_ID": analysis.id, "emotion-cause_pairs": submitted_pairs(answer)}
        for analysis, answer in zip(gold, found.answers, strict=True)
    )
    lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def keep(name: str, predictions: Path) -> dict[str, Any]:
    """The row's figures. They are computed from the kept file, so anyone can check them."""
    # Other people's predictions stay where their authors released them.
    if name not in results_page.RELEASED:
        kept = results_page.predictions_path(name)
        write_without_text(GOLD, predictions, kept)
        predictions = kept
    result = emoflow.evaluate(GOLD, predictions)
    keys = [key for key in results_page.SCORES if key in result]
    return {
        "scores": {key: [result[key], *result["intervals"][key]] for key in keys},
        "per_emotion": {emotion: own["f1"] for emotion, own in result["per_emotion"].items()},
    }


def run_model(name: str, model: str, figures: dict[str, Any]) -> None:
    conversations = list(emoflow.read(GOLD))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        flags = ("--model", model, *EXTRA_FLAGS.get(name, ()))
        figures["costs"][name] = time_analysis(folder, conversations, *flags)._asdict()
        figures["systems"][name] = keep(name, folder / "out.jsonl")
        if name == "two-step":
            published = with_paper_lengths(Path(model), folder)
            run = time_analysis(folder, conversations[::SAMPLE_STEP], "--model", published)
            figures["costs"]["two-step, with the paper's input lengths"] = run._asdict()


def main(arguments: list[str]) -> None:
    figures = results_page.read_figures()
    match arguments:
        case ["run", name, model]:
            run_model(name, model, figures)
        case ["keep", name, file]:
            figures["systems"][name] = keep(name, Path(file))
        case ["page"]:
            pass
        case _:
            sys.exit(__doc__)
    results_page.save(figures)


if __name__ == "__main__":
    main(sys.argv[1:])
