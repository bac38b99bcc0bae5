"""A reasoner's trace and failures in the report, in a real browser."""

from dataclasses import replace

from playwright.sync_api import expect

import emoflow
from tests.answers import APPRAISAL, CHAT
from tests.paths import LABELLED
from tests.scripted import asked


def results(server, *sources):
    model = emoflow.load(server.url, llm="scripted", spans=None)
    return [found for source in sources for found in model.analyze(emoflow.read(source))]


def test_each_appraisal_stands_beside_its_turn_as_text(server, saved, show):
    server.script = [APPRAISAL.replace("Lee regrets", "<img src=x> Lee regrets")]
    page = show(results(server, saved(CHAT)), width=1200, height=900)
    expect(page.locator("#macro")).to_contain_text("a customer chases a parcel")
    expect(page.locator("#turn-2 .notes")).to_contain_text("<img src=x> Lee regrets the news")
    notes = page.locator("#turn-3 .notes")
    expect(notes).to_contain_text("SHIFT from neutral")
    expect(notes).to_contain_text("Why turn 2: the parcel was misrouted again")
    said, beside = page.locator("#turn-3 .said").bounding_box(), notes.bounding_box()
    assert beside["x"] >= said["x"] + said["width"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_failure_is_shown_as_one(server, saved, show):
    server.script = lambda body: APPRAISAL if "depot" in asked(body) else "Pardon?"
    page = show(results(server, saved("Ana: Hello\nBo: Hi", "a.txt"), saved(CHAT)))
    page.click("#row-1")
    expect(page.locator("#error")).to_contain_text("Not analysed: no usable answer")
    expect(page.locator("#summary")).not_to_contain_text("no emotion")
    expect(page.locator("h2:visible")).to_have_text(["Transcript"])
    page.click("#previous")
    expect(page.locator("#error")).to_be_hidden()
    expect(page.locator("h2:visible")).to_have_count(4)


def test_a_trace_of_someone_elses_is_not_shown(show):
    page = show(replace(next(emoflow.read(LABELLED)), trace={"turns": "mine"}))
    expect(page.locator(".turn")).to_have_count(3)
    expect(page.locator(".notes, #macro:visible")).to_have_count(0)
