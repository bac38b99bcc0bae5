"""The report in a real browser."""

import pytest
from playwright.sync_api import expect

import emoflow
from tests.paths import LABELLED, PARCEL

EXAMPLES = {found.id: found for found in emoflow.read(LABELLED)}


def test_it_opens_with_the_core_events(show):
    page = show(EXAMPLES["launch"])
    expect(page.locator("h2")).to_have_text(["Core events", "Flow", "Transcript"])
    expect(page.locator(".event q")).to_have_text(
        ["The launch has moved to tomorrow", "The backups are untested"]
    )
    expect(page.locator(".reactions").first).to_have_text("surprise Tom turn 2fear Raj turn 3")


def test_the_timeline_has_lanes_labels_shifts_and_arcs(show):
    timeline = show(EXAMPLES["leaving"]).locator("#timeline")
    expect(timeline.locator(".lanes text")).to_contain_text(["Ada", "Sol"])
    expect(timeline.locator(".node text:not(.number)")).to_have_text(["sadness", "» joy", "» joy"])
    expect(timeline.locator(".arc")).to_have_count(2)
    expect(timeline.locator(".ring")).to_have_count(1)


def test_an_emotion_lights_its_own_cause_words(show):
    page = show(EXAMPLES["router"])
    page.click("#turn-3")
    expect(page.locator("mark.lit")).to_have_text(["I lost a day of work", "in three weeks"])
    page.click("#turn-3")
    expect(page.locator(".lit")).to_have_count(0)


@pytest.mark.parametrize("target", ["#turn-1", ".event", '.node[data-turn="1"]'])
def test_a_cause_lights_all_it_led_to(show, target):
    page = show(EXAMPLES["launch"])
    page.locator(target).first.click()
    expect(page.locator(".turn.lit .number")).to_have_text(["2", "3"])
    expect(page.locator(".arc.lit")).to_have_count(2)


def test_by_keyboard_alone(show):
    page = show(EXAMPLES["launch"])
    for key in ("Tab", "Enter", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#turn-3")).to_be_focused()
    expect(page.locator("#detail")).to_contain_text("3 Rajfearbecause of")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#turn-2")).to_have_attribute("aria-selected", "true")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_empty()


def test_filters(show):
    record = emoflow.to_record(EXAMPLES["launch"])
    record["utterances"][2]["confidence"] = 0.4
    page = show(emoflow.from_record(record))
    shown = page.locator(".turn .number")
    page.select_option("#speaker", "Raj")
    expect(shown).to_have_text(["1", "3"])
    page.click("#reset")
    page.select_option("#emotion", "surprise")
    expect(shown).to_have_text(["1", "2"])
    page.select_option("#emotion", "fear")
    page.fill("#confidence", "50")
    expect(shown).to_have_count(0)
    expect(page.locator(".event")).to_have_count(0)


def test_users_text_stays_text_and_spans_count_code_points(show):
    text = "😀😀 </script><img src=x onerror=alert(1)> <!-- $data &amp;"
    triplet = {"emotion_id": 1, "cause_id": 1, "emotion": "joy", "span": [3, 12]}
    turn = {"speaker": text, "role": text, "text": text, "meta": {"secret": "hush"}}
    analysis = emoflow.from_record(
        {"id": text, "source": text, "model": text, "utterances": [turn], "triplets": [triplet]}
    )
    page = show([analysis, analysis])
    page.click("#turn-1")
    expect(page.locator(".said")).to_have_text(text)
    expect(page.locator("mark.lit")).to_have_text("</script>")
    expect(page.locator("img")).to_have_count(0)
    assert "hush" not in page.content()


def test_a_quoted_mail_is_folded_until_its_turn_is_chosen(show):
    turn = {"text": "Broken " + "> old mail " * 9, "skip": [[7, 106]]}
    page = show(emoflow.from_record({"utterances": [turn], "triplets": []}))
    expect(page.locator(".said")).to_have_text("Broken […]")
    page.click("#turn-1")
    expect(page.locator(".said")).to_have_text(turn["text"])


def test_many_conversations_are_drawn_one_at_a_time(show):
    page = show(list(EXAMPLES.values()) * 300)
    expect(page.locator(".turn")).to_have_count(3)
    page.click("#next")
    expect(page.locator("h1")).to_have_text("labelled.jsonl · launch")
    page.select_option("#order", "negative")
    expect(page.locator("h1")).to_have_text("labelled.jsonl · router")


def long_talk(count):
    turns = [
        {"speaker": f"P{i % 20}", "text": f"Words number {i} " + "x" * 60} for i in range(count)
    ]
    triplets = [{"emotion_id": i + 1, "cause_id": i, "emotion": "fear"} for i in range(1, count, 2)]
    return emoflow.from_record({"utterances": turns, "triplets": triplets})


def test_two_thousand_turns_fit_a_phone(show):
    page = show(long_talk(2000), width=360, height=640)
    expect(page.locator(".event")).to_have_count(4)
    expect(page.locator(".lanes text").last).to_contain_text("9 others")
    page.click("#turn-2000")
    expect(page.locator("#turn-1999 mark.lit")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_on_paper_the_timeline_wraps(show):
    page = show(long_talk(30), width=680, height=960)
    assert page.pdf().startswith(b"%PDF")
    page.emulate_media(media="print")
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.locator(".strip .node")).to_have_count(30)
    assert (
        page.locator(".strip").evaluate_all("all => all.map(s => s.scrollWidth <= s.clientWidth)")
        == [True] * 3
    )


def test_a_notebook_shows_the_same_view(show):
    cells = "".join(EXAMPLES[id]._repr_html_() for id in ("lunch", "launch"))
    frame = show(f'<meta charset="utf-8">{cells}').frame_locator("iframe").first
    frame.locator("#turn-2").click()
    expect(frame.locator("mark.lit")).to_have_text("a dead fly in my soup")


def test_the_command_writes_it(show, cli, model, tmp_path):
    assert cli("analyze", PARCEL, "-o", tmp_path / "out.html").status == 0
    page = show((tmp_path / "out.html").read_text())
    expect(page.locator(".turn")).to_have_count(10)
    expect(page.locator("footer")).to_contain_text(model.name)
