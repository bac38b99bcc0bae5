"""The results page, and the predictions that it keeps."""

import json
import shutil

import emoflow
from tests.paths import LABELLED


def test_the_page_shows_the_stored_figures(benchmark_module):
    page = benchmark_module("results_page")
    text = page.PAGE.read_text(encoding="utf-8")
    emptied = text.replace("| measured", "| changed").replace("| quoted", "| changed")
    assert page.with_tables(emptied, page.read_figures()) == text != emptied


def test_kept_predictions_have_no_text_and_the_same_scores(
    benchmark_module, monkeypatch, saved, tmp_path
):
    results, page = benchmark_module("results"), benchmark_module("results_page")
    shutil.copy(page.FOLDER / "figures.json", tmp_path)
    monkeypatch.setattr(page, "PAGE", saved(page.PAGE.read_bytes(), "results.md"))
    monkeypatch.setattr(page, "FOLDER", tmp_path)
    monkeypatch.setattr(page, "save_plot", lambda *_: None)
    monkeypatch.setattr(results, "GOLD", str(LABELLED))

    # One span is too short, one cause has no words, one has two spans, and one conversation failed.
    records = [json.loads(line) for line in LABELLED.read_text().splitlines()]
    records[0]["triplets"][0] |= {"span": [0, 13], "span_text": None}
    records[1]["triplets"][0] |= {"span": None, "span_text": None}
    records[3]["triplets"].append(records[3]["triplets"][0] | {"span": [0, 6], "span_text": None})
    records[2] = {"id": "lunch", "utterances": records[2]["utterances"], "error": "no answer"}
    predictions = saved("\n".join(map(json.dumps, records)), "predictions.jsonl")
    results.main(["keep", "my system", str(predictions)])

    kept = (tmp_path / "my-system.json").read_text()
    assert '{"conversation_ID":"refund","emotion-cause_pairs":[["1_anger","1_0_3"],' in kept
    assert " " not in kept
    whole, row = (
        emoflow.evaluate(LABELLED, predictions),
        page.read_figures()["systems"]["my system"],
    )
    assert row["scores"] == {key: [whole[key], *whole["intervals"][key]] for key in page.SCORES}
    text = page.PAGE.read_text(encoding="utf-8")
    assert "| my system | measured, from [kept predictions](../benchmarks/results/my-sys" in text
    assert "| my system | measured | 100.0 | 0.0 | 100.0 | 100.0 | 100.0 | 100.0 |" in text


def test_the_kept_predictions_give_the_stored_figures(benchmark_module, data):
    page = benchmark_module("results_page")
    systems = page.read_figures()["systems"]
    kept = systems.keys() - page.RELEASED
    assert kept == {"large-en", "base-en", "two-step", "small reasoner"}
    for name in kept:
        found = emoflow.evaluate("ecf:test", page.predictions_path(name))
        assert found["weighted_f1_6"] == systems[name]["scores"]["weighted_f1_6"][0]
