"""The review page in a real browser."""

import json
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import emoflow
from emoflow.training.reasoner.recipe import load_recipe
from emoflow.training.reasoner.rows import load_sets
from tests.answers import GOLD
from tests.paths import RECIPES, ROOT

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


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def wait_until_saved(page):
    expect(page.locator("#saved")).to_contain_text("Saved")


@contextmanager
def slow_saves(page):
    """No save reaches the server until the block ends, however long the keys take."""
    held = []
    page.route("**/records/*", lambda route: held.append(route), times=1)
    yield
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()


def asks_before_closing(page):
    return not page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def statuses(path):
    return [record.review and record.review["status"] for record in emoflow.read(path)]


@pytest.fixture
def parcels(saved):
    return saved("\n".join(json.dumps(GOLD | {"id": id}) for id in "abc"), "parcels.jsonl")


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
    wait_until_saved(page)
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


def test_removing_accepting_and_restoring(serve_review, visit, analyses):
    before = list(emoflow.read(analyses))
    page = visit(serve_review(analyses))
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


def test_a_second_tab_cannot_overwrite_the_first(serve_review, visit, analyses):
    url = serve_review(analyses)
    first, second = visit(url), visit(url)
    press(first, "3")
    expect(first.locator("#saved")).to_contain_text("Saved")
    press(second, "4")
    expect(second.locator("#error")).to_contain_text("another tab")
    expect(second.locator("#turn-1 .chip")).to_contain_text("fear")
    assert list(emoflow.read(analyses))[1].emotions[0] == "fear"


def test_a_trace_is_edited_under_the_rules_or_sent_back(serve_review, visit, traces):
    page = visit(serve_review(traces))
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


def test_keys_act_the_same_however_slow_the_saves_are(serve_review, visit, parcels):
    page = visit(serve_review(parcels))
    with slow_saves(page):
        press(page, "1", "c", "3", "Enter", "w", *["Shift+ArrowRight"] * 4, "Enter", "f", "a")
        press(page, "ArrowDown", "3", "c", "1", "Enter", "n", "c", "3", "Enter")
        expect(page.locator("#warning")).to_contain_text("a neutral turn has none")
        assert asks_before_closing(page)
    wait_until_saved(page)
    assert not asks_before_closing(page)
    first, second, third = emoflow.read(parcels)
    assert (first.emotions[0], first.utterances[0].feeling) == ("anger", "frustration")
    assert (first.triplets[1].cause_id, first.triplets[1].span_text) == (3, "That")
    assert second.emotions == ("neutral", "fear", "anger")
    assert [(t.emotion_id, t.cause_id) for t in second.triplets] == [(3, 2), (2, 1)]
    assert third.review is None


def test_a_double_click_or_a_repeated_key_acts_once(serve_review, visit, parcels):
    page = visit(serve_review(parcels))
    # The pause lets the first save finish, as in a slow double click.
    page.locator("#accept").dblclick(delay=450)
    wait_until_saved(page)
    assert statuses(parcels) == ["accepted", None, None]
    page.evaluate(
        """[1, 2].forEach(() => document.activeElement.dispatchEvent(
             new KeyboardEvent("keydown", { key: "a", bubbles: true })))"""
    )
    expect(page.locator("#warning")).to_contain_text("was not accepted")
    wait_until_saved(page)
    assert statuses(parcels) == ["accepted", "accepted", None]

    press(page, "ArrowDown", "ArrowDown", "c", "1", "Enter")
    page.get_by_role("button", name="Remove").first.dblclick()
    expect(page.locator(".cause")).to_have_count(1)


@pytest.mark.parametrize(
    "keys", [["w", *["Shift+ArrowRight"] * 5], ["c", "1"]], ids=["words", "a number"]
)
def test_an_unconfirmed_cause_is_not_dropped_without_a_word(keys, serve_review, visit, parcels):
    page = visit(serve_review(parcels))
    with slow_saves(page):
        press(page, "ArrowDown", "ArrowDown", "2", *keys, "Escape", "3")
    wait_until_saved(page)
    before = parcels.read_text()
    press(page, "ArrowUp", "n", "a", "u")
    page.click("#turn-1")
    page.click("#restore")
    page.select_option("#queue", index=2)
    page.fill("#search", "b")
    expect(page.locator("#warning")).to_contain_text("not saved")
    expect(page.locator("#transcript-title")).to_have_text("Conversation a")
    expect(page.locator("#turn-title")).to_contain_text("Turn 3")
    assert asks_before_closing(page)
    assert parcels.read_text() == before
    press(page, "Escape", "d", "ArrowUp")
    expect(page.locator("#turn-2")).to_be_focused()


def test_an_unsaved_trace_edit_is_not_dropped_without_a_word(serve_review, visit, traces):
    page, before = visit(serve_review(traces)), traces.read_text()
    press(page, "e", "Control+End", "Enter", "Control+Enter")
    expect(page.locator("#saved")).to_have_text("Nothing has changed.")
    press(page, "x", "Escape", "r", "y", "Enter")
    expect(page.locator("#warning")).to_contain_text("Save the edit or discard it")
    with page.expect_event("dialog") as closing:
        page.close(run_before_unload=True)
    assert closing.value.type == "beforeunload"
    closing.value.accept()
    assert traces.read_text() == before


def test_a_refused_edit_comes_back_after_the_reviewer_has_moved_on(serve_review, visit, traces):
    page = visit(serve_review(traces))
    box = page.locator("#reasoning")
    text = box.input_value()
    with slow_saves(page):
        box.fill(refused := text + '\n\\boxed{[[3,1,"anger"]]}')
        press(page, "Control+Enter", "Escape", "a", "e", "Control+End", "x")
    expect(page.locator("#error")).to_contain_text("Not saved, in a: it has a second \\boxed{}")
    press(page, "y")
    expect(box).to_have_value(text + "xy")
    press(page, "Backspace", "Backspace")
    assert asks_before_closing(page)
    page.get_by_role("button", name="Go back to it").click()
    expect(box).to_have_value(refused)
    assert statuses(traces) == [None, None]


def test_an_edit_that_loses_to_another_tab_stays_on_the_page(serve_review, visit, traces):
    url = serve_review(traces)
    first, second = visit(url), visit(url)
    text = first.input_value("#reasoning")
    for page, word in ((first, "begins"), (second, "starts")):
        page.fill("#reasoning", text.replace("opens", word))
        press(page, "Control+Enter")
        wait_until_saved(first)
    expect(second.locator("#refused textarea")).to_have_value(text.replace("opens", "starts"))
    expect(second.locator("#reasoning")).to_have_value(text.replace("opens", "begins"))


def test_a_failed_analysis_does_not_look_neutral(serve_review, visit, saved):
    failed = {"utterances": [{"text": "I hate it"}], "error": "cut off; raise --max-tokens"}
    path = saved(json.dumps(failed), "failed.jsonl")
    page = visit(serve_review(path))
    expect(page.locator("#failure")).to_contain_text("The analysis failed: cut off. It has no")
    expect(page.locator("#emotions [aria-pressed=true]")).to_have_count(0)
    press(page, "a")
    expect(page.locator("#warning")).to_contain_text("no labels to accept")
    assert statuses(path) == [None]
    press(page, "0")
    wait_until_saved(page)
    expect(page.locator("#failure")).to_contain_text("failed")
    assert statuses(path) == ["edited"]


def test_undo_goes_back_step_by_step_across_conversations(serve_review, visit, analyses):
    before = list(emoflow.read(analyses))
    page = visit(serve_review(analyses))
    with slow_saves(page):
        page.select_option("#feeling", "worry")
        press(page, "0", "a", "4", "u", "u", "Control+z")
    wait_until_saved(page)
    expect(page.locator("#transcript-title")).to_have_text("Conversation unsure")
    expect(page.locator("#feeling")).to_have_value("worry")
    untouched, changed = emoflow.read(analyses)
    assert untouched == before[0]
    assert (changed.utterances[0].feeling, changed.triplets[0].emotion) == ("worry", "fear")
    page.click("#undo")
    wait_until_saved(page)
    expect(page.locator("#undo")).to_be_disabled()
    assert list(emoflow.read(analyses)) == before


def test_search_and_the_status_filter(serve_review, visit, analyses):
    page = visit(serve_review(analyses))
    title, options = page.locator("#transcript-title"), page.locator("#queue option")
    press(page, "/")
    page.keyboard.type("SURE")
    expect(title).to_have_text("Conversation sure")
    expect(options).to_have_count(2)
    page.fill("#search", "again?")
    press(page, "Enter", "1")
    expect(options).to_contain_text(["✓ edited · unsure"])
    wait_until_saved(page)
    assert list(emoflow.read(analyses))[1].emotions == ("sadness", "anger")
    page.select_option("#status", "to do")
    expect(page.locator("#warning")).to_contain_text("No conversation matches")
    page.fill("#search", "")
    expect(options).to_contain_text(["to do · sure"])
    expect(title).to_have_text("Conversation sure")


def test_analysing_again_keeps_what_was_saved_on_the_page(serve_review, visit, saved, cli, model):
    table = saved("ticket,speaker,text\nA,Kim,The lid is cracked.\nB,Lee,Thanks!", "in.csv")
    results = table.with_name("results.jsonl")
    assert cli("analyze", table, "-o", results).status == 0
    page = visit(serve_review(results))
    press(page, "3", "f", "c", "Enter", "n", "a")
    wait_until_saved(page)
    reviewed = results.read_text()
    assert "kept as they are: 2" in cli("analyze", table, "-o", results).err
    assert results.read_text() == reviewed
    assert list(results.parent.glob("*previous*")) == []


@pytest.mark.parametrize("name", ["analyses", "llm-analyses", "traces"])
def test_reviews_of_the_release_open_whole(name, serve_review, visit, saved):
    stored = (ROOT / f"tests/released/0.1.0/reviewed-{name}.jsonl").read_bytes()
    path = saved(stored, "reviewed.jsonl")
    page = visit(serve_review(path))
    expect(page.locator("#queue option", has_text="✓")).to_have_count(stored.count(b'"original"'))
    turns = 0
    for _ in stored.splitlines():
        turns += page.locator(".turn").count()
        press(page, "n")
    assert turns == sum(len(record.utterances) for record in emoflow.read(path))
    assert path.read_bytes() == stored
