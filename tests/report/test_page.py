"""The report on one conversation, in real browsers."""

import re

import pytest
from playwright.sync_api import expect

import emoflow
from tests.chats import chat, turn
from tests.paths import LABELLED, PARCEL
from tests.report.browsers import printed_text, texts, wait_for_texts

EXAMPLES = {found.id: found for found in emoflow.read(LABELLED)}
CHOSEN = "[aria-selected] .number"
SUPPORT = chat(
    turn("Kim", "Hello!", "joy"),
    turn("Lee", "Your order was cancelled."),
    turn("Kim", "Not again!", "frustration", (2, "order was cancelled"), confidence=0.4),
    turn("Lee", "I am afraid that it is lost.", "worry", (4, "it is lost")),
    turn("Lee", "I have sent a new one."),
    turn("Kim", "What a relief.", "relief", (5, "sent a new one")),
)


def test_it_leads_with_the_ending_and_the_moments(browse):
    page = browse(SUPPORT)
    assert texts(page, "h2") == ["Moments", "Flow", "Core events", "Transcript"]
    assert texts(page, "#verdict :is(b, q)") == ["Was upset, and recovered.", "order was cancelled"]
    assert texts(page, "#moments q") == ["order was cancelled", "sent a new one"]
    assert texts(page, "#moments .reactions > *") == [
        "frustration Kim turn 3",
        "worry Lee turn 4",
        "relief Kim turn 6",
    ]
    assert texts(page, ".turn .chip") == ["joy", "frustration", "worry", "relief"]
    page.click("#moments .card")
    assert texts(page, CHOSEN) == ["3"]
    assert texts(page, "mark.lit") == ["order was cancelled"]


def test_a_calm_conversation_says_so(browse):
    page = browse(chat(turn("Bo", "When do you open?"), turn("Cy", "At nine.")))
    assert texts(page, "#verdict b, #moments-note") == [
        "Calm: nobody is upset.",
        "No feeling stands out.",
    ]


def test_the_flow_has_lanes_labels_shifts_and_arcs(browse):
    page = browse(EXAMPLES["leaving"])
    assert len(texts(page, ".lanes text")) == 2
    assert texts(page, ".node text:not(.number)") == ["sadness", "» joy", "» joy"]
    assert (len(texts(page, ".arc")), len(texts(page, ".ring"))) == (2, 1)


def test_an_emotion_highlights_its_own_cause_words(browse):
    page = browse(EXAMPLES["router"])
    page.click("#turn-3")
    assert texts(page, "mark.lit") == ["I lost a day of work", "in three weeks"]
    page.click("#turn-3")
    assert texts(page, ".lit") == []


@pytest.mark.parametrize("target", ["#turn-1", "#events .card", '.node[data-turn="1"]'])
def test_a_cause_highlights_all_that_it_led_to(show, target):
    page = show(EXAMPLES["launch"])
    page.click("#events-title")
    assert texts(page, "#events q") == [
        "The launch has moved to tomorrow",
        "The backups are untested",
    ]
    page.click(target)
    assert texts(page, ".turn.lit .number") == ["2", "3"]
    assert len(texts(page, ".arc.lit")) == 2


def test_by_keyboard_alone(browse):
    page = browse(EXAMPLES["launch"])
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "turn-3"
    assert texts(page, "#detail > :is(b, .chip)") == ["3 Raj", "fear"]
    page.press("#timeline", "ArrowLeft")
    assert texts(page, CHOSEN) == ["2"]
    page.keyboard.press("ArrowLeft")
    page.press("#turn-1", "ArrowDown")
    page.keyboard.press("Enter")
    assert texts(page, CHOSEN) == ["2"]
    page.keyboard.press("Escape")
    assert texts(page, "#detail > *") == []


def test_filters_keep_the_matching_turns_and_their_causes(browse):
    page = browse(SUPPORT)
    page.select_option("#role", "agent")
    assert texts(page, ".turn .number") == ["2", "4", "5"]
    assert texts(page, "#moments .chip") == ["worry"]
    page.click("#reset")
    page.select_option("#speaker", "Kim")
    page.select_option("#emotion", "upset")
    assert texts(page, ".turn .number") == ["2", "3"]
    page.press("#confidence", "End")
    assert texts(page, ".turn, #moments .card") == []
    # A link to a hidden turn removes the filters.
    page.click("#verdict button")
    assert (texts(page, CHOSEN), len(texts(page, ".turn"))) == (["3"], 6)


def test_users_text_stays_text_and_spans_count_code_points(browse):
    text = "😀😀 </script><img src=x onerror=alert(1)> <!-- $data &amp;"
    triplet = {"emotion_id": 1, "cause_id": 1, "emotion": "anger", "span": [3, 40]}
    fields = {"speaker": text, "role": text, "text": text, "meta": {"secret": "hush"}}
    analysis = emoflow.from_record(
        {"id": text, "source": text, "model": text, "utterances": [fields], "triplets": [triplet]}
    )
    page = browse([analysis, analysis])
    page.fill("#search", "<img")
    page.select_option("#role", text)
    assert texts(page, "#list a") == [text, text]
    page.click("#list a")
    page.click("#turn-1")
    assert texts(page, ".said") == [text]
    assert texts(page, "mark.lit, #verdict q, #moments q") == [text[3:40]] * 3
    assert page.evaluate("document.images.length") == 0
    assert "hush" not in emoflow.to_html(analysis)


def test_a_quoted_mail_is_folded_until_it_is_chosen_or_printed(browse):
    text = "Broken " + "> old mail " * 9
    page = browse(chat(turn("Kim", text, skip=[[7, 106]])))
    assert texts(page, ".said") == ["Broken"]
    assert printed_text(page).count("oldmail") == 9
    page.click("#turn-1")
    assert texts(page, ".said") == [text.strip()]


def long_chat(length, upset_ids, speakers=8):
    def one(id):
        speaker, text = f"Speaker number {id % speakers}", f"start{id} {'x' * 130} end{id}."
        return turn(speaker, text, "worry", id - 1) if id in upset_ids else turn(speaker, text)

    return chat(*map(one, range(1, length + 1)))


def is_in_sight(page, selector):
    """Whether the element's middle is on the screen, with nothing over it."""
    return page.evaluate(
        f"""(element => {{
          const {{x, y, width, height}} = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }})(document.querySelector('{selector}'))"""
    )


def test_a_long_chat_can_be_navigated_on_a_phone(browse):
    page = browse(long_chat(1000, {100, 510, 900, 901}), width=360, height=640)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth") == 360

    def assert_at(id):
        assert texts(page, CHOSEN) == [str(id)]
        assert all(is_in_sight(page, part) for part in (f"#turn-{id}", "#strip", "#jump-back"))

    page.click("#moments .card")
    assert_at(900)
    page.click("#strip")
    assert_at(510)
    page.click("#jump-back")
    assert_at(100)
    page.reload()
    assert_at(100)
    page.fill("#search", "END777")
    page.keyboard.press("Enter")
    assert_at(777)


def test_a_folded_flow_is_drawn_when_it_is_opened(browse):
    page = browse(long_chat(40, {5}, speakers=20))
    assert texts(page, ".node") == []
    page.click("#timeline-part summary")
    wait_for_texts(page, ".node .number", [str(id) for id in range(1, 41)])
    assert texts(page, ".lanes text")[-1].endswith("9 others")


def test_a_print_has_all_that_the_filters_keep(browse):
    page = browse(long_chat(30, set(range(3, 31, 3))))
    page.select_option("#emotion", "fear")
    kept = [id for id in range(1, 31) if id % 3 != 1]
    front, transcript = printed_text(page).split("Transcript")
    assert "Filteredbyemotion:fear" in front
    assert "30»worry" in front, "the last label of the flow"
    assert re.findall(r"start(\d+)x{130}end\1\.", transcript) == list(map(str, kept))


def test_a_printed_flow_fits_the_paper(show):
    page = show(long_chat(30, {5}), width=680, height=960)
    page.pdf()
    page.emulate_media(media="print")
    right_edges = page.locator(".timeline-row .node").evaluate_all(
        "nodes => nodes.map(node => node.getBoundingClientRect().right)"
    )
    assert len(right_edges) == 30
    assert max(right_edges) <= 680


def test_a_notebook_shows_the_same_view(show):
    cells = "".join(EXAMPLES[id]._repr_html_() for id in ("lunch", "launch"))
    frame = show(f'<meta charset="utf-8">{cells}').frame_locator("iframe").first
    frame.locator("#emotion").select_option("disgust")
    frame.locator("#turn-2").click()
    expect(frame.locator("mark.lit")).to_have_text("a dead fly in my soup")


def test_the_command_writes_it(show, cli, model, tmp_path):
    assert cli("analyze", PARCEL, "-o", tmp_path / "out.html").status == 0
    page = show((tmp_path / "out.html").read_text())
    expect(page.locator(".turn")).to_have_count(10)
    expect(page.locator("footer")).to_contain_text(model.name)
