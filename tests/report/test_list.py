"""The report on many conversations, in real browsers."""

import re

from emoflow.core.failure import build_failure
from tests.chats import chat, turn
from tests.report.browsers import printed_text, texts, wait_for_texts

IDS = "#list a"
TICKETS = [
    chat(turn("Ada", "When do you open?"), turn("Lee", "I hate Mondays.", "anger"), id="T-1"),
    build_failure(chat(turn("Ada", "Hello"), id="T-2"), "llm", "cut off"),
    chat(
        turn("Ada", "My parcel is late.", "worry", (1, "parcel is late")),
        turn("Ada", "It has come!", "relief"),
        id="T-9",
    ),
    chat(
        turn("Kim", "I was charged twice."),
        turn("Kim", "Well?", "frustration", (1, "charged twice")),
        turn("Kim", "Refund it (that’s $5)!", "anger", 1),
        id="T-10",
    ),
]


def test_it_opens_on_a_table_with_the_worst_first(browse):
    page = browse(TICKETS)
    assert texts(page, IDS) == ["T-10", "T-9", "T-1", "T-2"]
    assert texts(page, ".ending") == ["upset", "recovered", "calm", "not analysed"]
    cells = texts(page, "#row-4 td")
    assert cells == ["0.60", "T-10", "upset", "anger", cells[4], "2", "3", "3", "4"]
    assert texts(page, "#list q") == ["charged twice", "parcel is late"]
    assert texts(page, ".turn, #verdict") == []


def test_a_heading_sorts_and_next_follows_that_order(browse):
    page = browse(TICKETS)
    page.click("#sort-score")
    assert texts(page, IDS) == ["T-1", "T-9", "T-10", "T-2"]
    page.click("#sort-conversation")
    assert texts(page, IDS) == ["T-1", "T-2", "T-9", "T-10"]
    page.click("#row-3 .ending")
    page.click("#next")
    assert texts(page, "h1, #position") == ["4 of 4", "T-10"]
    page.click("#to-list")
    assert page.evaluate("document.activeElement.textContent") == "T-10"


def test_filters_and_the_search_narrow_the_table(browse):
    page = browse(TICKETS)
    page.select_option("#emotion", "anger")
    assert texts(page, IDS) == ["T-10", "T-1"]
    page.select_option("#role", "agent")
    assert texts(page, IDS + ", #list-note") == ["Filtered: 1 of 4 conversations.", "T-1"]
    page.click("#reset")
    page.select_option("#ending", "recovered")
    assert texts(page, IDS) == ["T-9"]
    page.click("#reset")
    page.select_option("#speaker", "Kim")
    assert texts(page, IDS) == ["T-10"]
    page.click("#reset")
    page.fill("#search", "REFUND twice (that's $5")
    assert texts(page, IDS) == ["T-10"]


def test_reload_back_and_a_link_keep_the_place(browse):
    page = browse(TICKETS)
    page.select_option("#emotion", "upset")
    page.select_option("#role", "customer")
    page.click("#row-4 a")
    page.click("#turn-2")
    link = page.evaluate("location.href")

    def assert_in_the_conversation():
        wait_for_texts(page, "h1, [aria-selected] .number", ["T-10", "2"])
        assert page.evaluate(
            "['role', 'emotion'].map(id => document.getElementById(id).value)"
        ) == ["customer", "upset"]

    page.reload()
    assert_in_the_conversation()
    page.click("#next")
    page.go_back()
    assert_in_the_conversation()
    page.go_back()
    wait_for_texts(page, IDS, ["T-10", "T-9"])
    page.go_back()
    wait_for_texts(page, IDS, ["T-10", "T-9", "T-1"])
    page.goto("about:blank")
    page.goto(link)
    assert_in_the_conversation()


def test_a_damaged_link_still_opens(browse):
    page = browse(TICKETS)
    file = page.evaluate("location.href")
    page.goto(f"{file}#conversation=4&turn=1.5&confidence=x&sort=constructor&%")
    wait_for_texts(page, ".turn .number", ["1", "2", "3"])
    page.goto(f"{file}#conversation=99&turn=7")
    wait_for_texts(page, IDS, ["T-10", "T-9", "T-1", "T-2"])


def test_a_long_table_grows_on_request_and_prints_whole(browse):
    def ticket(number):
        label = "disappointment" if number % 4 else "neutral"
        said = turn("Kim", f"from{number} {'x' * 120} to{number}.", label, sent_at="2026-03-02")
        return chat(said, id=f"ticket-{number}")

    page = browse([ticket(number) for number in range(1, 81)], width=360, height=640)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.select_option("#ending", "upset")
    assert len(texts(page, IDS)) == 50
    # The date is the last wide column, so it would be cut off first.
    printed = printed_text(page)
    kept = [str(number) for number in range(1, 81) if number % 4]
    assert re.findall(r"from(\d+)x{120}to\1\.", printed) == kept
    assert printed.count("2026-03-02") == len(kept)
    page.click("#more-rows")
    assert (len(texts(page, IDS)), texts(page, "#more-rows")) == (60, [])
