"""Records, traces, reviews, summaries and recipes of a release open with nothing lost."""

import importlib
import json
import re
from pathlib import Path

import msgspec
import pytest

import emoflow
from emoflow.training.reasoner.rows import load_sets, sft_row
from tests.released import surface
from tests.released.stored import load_recipe, lost, read_lines

pytestmark = pytest.mark.usefixtures("release")

REVIEWED = ["analyses.jsonl", "llm-analyses.jsonl", "traces.jsonl"]


def test_the_comparison_finds_what_is_lost():
    stored = {"a": [{"b": 1, "c": 2}], "d": [1]}
    assert lost(stored, stored | {"e": 3}) == []
    assert lost(stored, {"a": [{"b": 0}], "d": []}) == [
        "/a/0/c: missing",
        "/a/0/b: 1 became 0",
        "/d: [1] became []",
    ]


@pytest.mark.parametrize("name", ["gold.jsonl", *REVIEWED, *(f"reviewed-{n}" for n in REVIEWED)])
def test_records_keep_every_key(cli, name):
    stored = read_lines(name)
    assert lost(stored, [emoflow.to_record(record) for record in emoflow.read(name)]) == []
    assert cli("convert", name, "-o", "again.jsonl").status == 0
    assert lost(stored, read_lines("again.jsonl")) == []


@pytest.mark.parametrize("name", REVIEWED)
def test_a_review_goes_on_and_can_be_undone(name):
    stored = read_lines(reviewed := f"reviewed-{name}")
    with surface.serving("review", reviewed, "--no-browser") as (url, http):
        for index, record in enumerate(stored):
            shown = http.get(f"{url}records/{index}").json()
            assert shown["status"] == record.get("review", {}).get("status")
            assert len(shown["triplets"]) == len(record.get("triplets", ()))
            if name == "traces.jsonl":
                assert record["trace"]["text"].startswith(shown["trace"]["reasoning"])
                assert shown["trace"]["history"] == record["trace"]["history"]
            if "review" in record:
                assert surface.decide(url, http, index, action="restore").ok
    restored = read_lines(reviewed)
    assert lost(read_lines(name), restored) == []
    assert not any("review" in record for record in restored)


def test_reviewed_records_become_gold(cli):
    result = cli("convert", "reviewed-llm-analyses.jsonl", "--reviewed", "-o", "approved.jsonl")
    assert result.status == 0
    assert lost(read_lines("reviewed-llm-analyses.jsonl")[:2], read_lines("approved.jsonl")) == []


def test_training_learns_the_traces_that_were_not_sent_back():
    settings = ["data.train=reviewed-traces.jsonl", "data.valid=gold.jsonl"]
    recipe = load_recipe(Path("recipes/smoke/sft.toml"), [*settings, "prompt.style=appraisal"])
    rows = [sft_row(analysis, recipe.prompt) for analysis in load_sets(recipe).train.analyses]
    stored = read_lines("reviewed-traces.jsonl")
    del stored[2]
    assert [row["completion"][0]["content"] for row in rows] == [r["trace"]["text"] for r in stored]


def test_only_the_trace_that_was_sent_back_is_written_again(cli):
    stored = read_lines(path := "reviewed-traces.jsonl")
    assert cli("traces", "input/labelled.jsonl", "-o", path, "--teacher", "template").status == 0
    found = read_lines(path)
    sent_back, rewritten = stored.pop(2), found.pop(2)
    assert lost(stored, found) == []
    assert "review" not in rewritten
    assert rewritten["trace"]["history"][:2] == sent_back["trace"]["history"]


def test_a_summary_keeps_its_keys_and_counts(cli):
    """Only other programs read a summary, so today's must have the release's form."""
    assert cli("summarize", "analyses.jsonl", "llm-analyses.jsonl", "-o", "new.json").status == 0
    stored, found = (json.loads(Path(name).read_bytes()) for name in ("summary.json", "new.json"))
    # A better grouping may change the themes, but not their keys.
    for key in ("themes", "before_recovery"):
        old, new = stored.pop(key)[0], found[key][0]
        assert old.keys() <= new.keys()
        assert old["examples"][0].keys() <= new["examples"][0].keys()
    for key in ("stock_triplets", "lone_triplets"):
        assert type(stored.pop(key)) is type(found[key])
    # The release also counted a speaker who only stopped complaining.
    assert 0 < found["recoveries"] < stored.pop("recoveries")
    assert lost(stored, found) == []


def test_recipes_give_the_same_settings():
    stored = read_lines("recipe-settings.jsonl")
    assert {entry["settings"]["family"] for entry in stored} == {"encoder", "reasoner", "twostep"}
    for entry in stored:
        found = json.loads(msgspec.json.encode(load_recipe(Path(entry["path"]))))
        assert lost(entry["settings"], found, entry["path"]) == []


def test_an_export_for_verl_finds_its_reward():
    import pyarrow.parquet

    script = Path("verl/launch.sh").read_text()
    module = re.search(r'custom_reward_function\.path="pkg://(.+?)"', script)[1]
    name = re.search(r'custom_reward_function\.name="(.+?)"', script)[1]
    reward = getattr(importlib.import_module(module), name)
    row = pyarrow.parquet.read_table("verl/train.parquet").to_pylist()[0]

    def score(answer):
        gold = row["reward_model"]["ground_truth"]
        return reward(row["data_source"], answer, gold, row["extra_info"])

    right, wrong = score(read_lines("traces.jsonl")[0]["trace"]["text"]), score("\\boxed{[]}")
    assert (right["exact"], wrong["exact"]) == (1, 0)
    assert right["score"] > wrong["score"]
