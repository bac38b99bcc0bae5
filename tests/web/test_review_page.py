"""The review page in a real browser, by keyboard."""

import json

import pytest
from playwright.sync_api import expect

import emoflow
from emoflow.training.reasoner.recipe import load_recipe
from emoflow.training.reasoner.rows import load_sets
from tests.answers import GOLD
from tests.paths import RECIPES

MARKUP = "😀 <img src=x>\r\nit went to the wrong depot"
ANALYSED = {
    "id": "unsure",
    "mine": "kept",
    "utterances": [
        {"speaker": "Lee", "text": MARKUP, "emotion": "sadness", "confidence": 0.4},
        {"speaker": "Kim", "text": "Again?", "emotion": "neutral", "confidence": 0.5},
    ],
    "triplets": [{"emotion_id": 1, "cause_id": 1, "emotion": "sadness", "confidence": 0.3}],
}
SURE = {"id": "sure", "utterances": [{"text": "Hi", "confidence": 0.9}], "triplets": []}


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(), []

    def open_page(url):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request))
        page.goto(url)
        expect(page.locator("#turn-1")).to_be_focused()
        return page

    yield open_page
    context.close()
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.fixture
def analyses(saved):
    return saved("\n".join(map(json.dumps, (SURE, ANALYSED))), "results.jsonl")


@pytest.fixture
def traces(saved, cli, tmp_path):
    gold = saved("\n".join(json.dumps(GOLD | {"id": id}) for id in "ab"), "gold.jsonl")
    assert cli("traces", gold, "-o", tmp_path / "t.jsonl", "--teacher", "template").status == 0
    return tmp_path / "t.jsonl"


def test_correcting_an_analysis_gives_gold_that_outlasts_a_kill(review, visit, analyses, cli):
    page = visit(review(analyses))
    expect(page.locator("#turn-1 .said")).to_contain_text("<img src=x>")
    press(page, "0", "ArrowDown", "1", "c")
    expect(page.locator("#cause")).to_be_focused()
    press(page, "1", "Enter")
    expect(page.locator(".cause")).to_contain_text("the whole turn")
    press(page, "w")
    expect(page.locator(".cause textarea")).to_be_focused()
    press(page, "x", "Control+End", *["Control+Shift+ArrowLeft"] * 2, "Enter")
    expect(page.locator(".cause q")).to_have_text("wrong depot")
    review.kill()

    untouched, record = emoflow.read(analyses)
    assert (untouched.review, record.review["status"]) == (None, "edited")
    assert (record.emotions, record.extra) == (("neutral", "anger"), {"mine": "kept"})
    assert [(t.emotion_id, t.cause_id, t.emotion, t.span_text) for t in record.triplets] == [
        (2, 1, "anger", "wrong depot")
    ]
    assert record.review["original"]["triplets"] == ANALYSED["triplets"]
    gold = analyses.with_name("gold.jsonl")
    assert cli("convert", analyses, "--reviewed", "-o", gold).status == 0
    scores = emoflow.evaluate(gold, analyses)
    assert (scores["conversations"], scores["span_strict_f1"]) == (1, 100)
    press(page, "2")
    expect(page.locator("#error")).to_contain_text("Not saved")


def test_removing_accepting_and_restoring(review, visit, analyses):
    before = list(emoflow.read(analyses))
    page = visit(review(analyses))
    page.get_by_role("button", name="Remove").press("Enter")
    expect(page.locator(".cause")).to_have_count(0)
    press(page, "n", "a")
    expect(page.locator("#progress")).to_have_text("2 of 2 conversations reviewed")
    assert [(r.review["status"], r.triplets) for r in emoflow.read(analyses)] == [
        ("accepted", ()),
        ("edited", ()),
    ]
    press(page, "p")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#restore").press("Enter")
    expect(page.locator("#progress")).to_contain_text("1 of 2")
    assert list(emoflow.read(analyses))[1] == before[1]


def test_a_second_tab_cannot_overwrite_the_first(review, visit, analyses):
    url = review(analyses)
    first, second = visit(url), visit(url)
    press(first, "3")
    expect(first.locator("#saved")).to_contain_text("Saved")
    press(second, "4")
    expect(second.locator("#error")).to_contain_text("another tab")
    expect(second.locator("#turn-1 .chip")).to_have_text("fear")
    assert list(emoflow.read(analyses))[1].emotions[0] == "fear"


def test_a_trace_is_edited_under_the_rules_or_sent_back(review, visit, traces):
    page = visit(review(traces))
    expect(page.locator("#turn-3 .cue")).to_have_text("audio: loud and fast")
    expect(page.locator("#answer")).to_have_text('\\boxed{[[3,2,"anger"]]}')
    before, box = traces.read_text(), page.locator("#reasoning")
    text = box.input_value()
    press(page, "4", "e")
    box.fill(text.replace("Emotion: anger", "Emotion: joy"))
    press(page, "Control+Enter")
    expect(page.locator("#error")).to_contain_text("entry [3] must have the emotion anger")
    press(page, "Escape", "n")
    expect(page.locator("#error")).to_contain_text("Save the edit or discard it")
    assert traces.read_text() == before

    box.fill(text.replace("opens the talk", "Kim asks after a parcel"))
    press(page, "Escape", "a")
    expect(page.locator("#queue")).to_have_js_property("selectedIndex", 1)
    press(page, "r")
    page.keyboard.type("Too bare.\n")
    expect(page.locator("#history")).to_contain_text("regenerate · Too bare.")
    edited, sent_back = emoflow.read(traces)
    assert "Kim asks after a parcel" in edited.trace["turns"][0]["text"]
    assert "opens the talk" in edited.review["original"]["trace"]["text"]
    assert (edited.review["status"], sent_back.review["status"]) == ("edited", "regenerate")
    settings = [f"data.train={traces}", f"data.valid={traces}", "prompt.style=appraisal"]
    assert load_sets(load_recipe(RECIPES / "smoke/sft.toml", settings)).train.analyses == [edited]
