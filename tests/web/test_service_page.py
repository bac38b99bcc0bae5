"""The service's page in a real browser, against `emoflow serve` on loopback."""

import csv
import io
import random
import threading
import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.paths import PARCEL, ROOT
from tests.scripted import NOTHING, Scripted, asked
from tests.serving import serving

TICKETS = ROOT / "examples" / "tickets.csv"
REMARKS = "<b>What was said</b> in the long call"
UNUSUAL_TABLE = [
    ["Vorgang Nr", "Wer", REMARKS],
    ["A-101", "Kim", "The lid is cracked."],
    ["A-101", "Lee", "Sorry about that."],
    ["A-102", "Zoe", "Where is my parcel?"],
]
WHATSAPP = "13/02/2026, 10:00 - Kim: IMG-1.jpg (file attached)\n13/02/2026, 10:01 - Lee: Broken!\n"


@pytest.fixture(scope="module")
def service():
    """It needs a token. Whatever the page sends it, it logs no error."""
    llm = Scripted()
    llm.script = lambda body: '\\boxed{[[2,1,"anger"]]}' if "sick" in asked(body) else NOTHING
    with serving(*llm.flags, "--no-cache", EMOFLOW_TOKEN="s3cret") as running:
        yield running
        running.process.terminate()
        assert "error" not in running.process.stderr.read()
    llm.close()


@pytest.fixture
def tab(browser):
    """A request to any other origin, or a script error, fails the test."""
    page, faults = browser.new_page(), []
    page.route(
        lambda url: not url.startswith("http://127.0.0.1:"),
        lambda route: (faults.append(route.request.url), route.abort()),
    )
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def page(service, tab):
    tab.goto(service.url)
    tab.fill("#token", "s3cret")
    return tab


def choose_file(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})


def in_report(page, selector):
    return page.frame_locator("#report").locator(selector)


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out, delimiter=";").writerows(rows)
    return out.getvalue().encode("utf-8-sig")


def as_xlsx(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [["An export"], *rows]:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def zip_with_media(chat):
    out, noise = io.BytesIO(), random.Random(0).randbytes(700_000)
    with zipfile.ZipFile(out, "w") as archive:
        archive.comment = b"An export"
        archive.writestr("IMG-1.JPG", noise)
        archive.writestr("WhatsApp Chat mit Jörg.txt", chat, zipfile.ZIP_DEFLATED)
        archive.writestr("PTT-2.opus", noise)
        archive.writestr("STK-3.webp", noise)
    return out.getvalue()


def test_the_page_takes_a_paste_and_a_drop_and_shows_each_report(page):
    report = page.frame_locator("#report")
    page.fill("#chat", "Max: <img src=x> was cancelled.\nZoe: Again? I am sick of this!")
    page.click("#analyse")
    expect(report.locator("#turn-1")).to_contain_text("<img src=x> was cancelled.")
    expect(report.locator("#turn-2 .chip")).to_be_visible()
    with page.expect_download() as download:
        page.click("#save")
    assert "I am sick of this" in download.value.path().read_text()

    dropped = page.evaluate_handle(
        "t => { const d = new DataTransfer(); d.items.add(new File([t], 't.csv')); return d }",
        TICKETS.read_text(),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    report.get_by_role("link", name="T-1").click()
    expect(report.locator("#title")).to_have_text("t.csv · T-1")
    expect(report.locator("#turn-1")).to_be_visible()

    page.fill("#chat", "no speakers here")
    page.click("#analyse")
    expect(page.locator("#error")).to_contain_text("the format was not recognised")
    expect(page.locator("#error")).not_to_contain_text("--")
    expect(page.locator("#result")).to_be_hidden()


@pytest.mark.parametrize("save", [as_csv, as_xlsx])
def test_the_user_chooses_among_a_tables_columns(save, page):
    choose_file(page, "calls", save(UNUSUAL_TABLE))
    expect(page.locator("#error")).to_contain_text("set “Text column”")
    expect(page.locator("#text_column option")).to_have_text(
        ["Automatic", "Vorgang Nr · “A-101”", "Wer · “Kim”", f"{REMARKS} · “The lid is cracked.”"]
    )
    page.get_by_label("Text column").select_option(REMARKS)
    expect(page.locator("#warnings")).to_contain_text("set “Conversation column”")
    assert "--" not in page.inner_text("body")
    page.get_by_label("Speaker column").select_option("Wer")
    page.get_by_label("Conversation column").select_option("Vorgang Nr")
    expect(page.locator("#settings-title")).to_have_text("Settings for calls (3 changed)")
    in_report(page, "#list a:text('A-101')").click()
    expect(in_report(page, "#turn-2")).to_contain_text("LeeSorry about that.")


@pytest.mark.parametrize("question", ["How did you feel about the delivery?", "Q1: tell us more"])
def test_a_survey_with_questions_as_names_has_columns_too(question, page):
    choose_file(page, "survey.csv", as_csv([["Person", question], [1, "Late."], [2, "Fine."]]))
    page.get_by_label("Text column").select_option(question)
    in_report(page, "#list a").first.click()
    expect(in_report(page, "#turn-1 .said")).to_have_text("Late.")


def test_settings_do_not_pass_to_the_next_input(page):
    rows = [["speaker", "text", "note"], ["Kim", "Hello.", "A note."]]
    choose_file(page, "first.csv", as_csv(rows))
    page.get_by_label("Text column").select_option("note")
    expect(in_report(page, "#turn-1")).to_contain_text("A note.")
    choose_file(page, "second.csv", as_csv(rows))
    expect(in_report(page, "#turn-1")).to_contain_text("Hello.")
    expect(page.get_by_label("Text column")).to_have_value("")

    # Day first, these are a month apart. Month first, they are two minutes apart.
    dates = "03/04/2026, 23:59 - Kim: Late.\n03/05/2026, 00:01 - Lee: Sorry.\n"
    for chat in (dates, dates.replace("Late", "Lost")):
        page.fill("#chat", chat)
        page.click("#analyse")
        expect(page.locator("#error")).to_contain_text("set “Date order”")
        page.get_by_label("Date order").select_option(label="Month first")
        expect(in_report(page, "#turn-2")).to_contain_text("2026-03-05")


def test_a_missing_or_wrong_token_is_named(page):
    page.fill("#token", "")
    page.set_input_files("#file", PARCEL)
    expect(page.locator("#error")).to_contain_text("This service needs a token")
    # The service refuses this file while the browser is still sending it.
    for token in ("secret", "s3cret’"):
        page.fill("#token", token)
        choose_file(page, "long.txt", b"Kim: Hello\n" * 90_000)
        expect(page.locator("#error")).to_contain_text("The token is wrong")
        expect(page.locator("#token")).to_be_focused()
    page.set_input_files("#file", PARCEL)
    page.fill("#token", "s3cret")
    page.press("#token", "Enter")
    expect(in_report(page, "#title")).to_have_text("parcel.txt")


@pytest.mark.parametrize("zip64_limit", [zipfile.ZIP64_LIMIT, 10], ids=["zip", "zip64"])
def test_a_zip_is_sent_without_its_media(zip64_limit, page, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", zip64_limit)
    choose_file(page, "chat.zip", zip_with_media(WHATSAPP))
    expect(in_report(page, "#transcript")).to_contain_text("Broken!")
    expect(page.locator("#warnings")).to_contain_text("were not sent: 3 files")


def test_what_is_still_too_large_is_refused_in_the_pages_words(page):
    noise = random.Random(1).randbytes(1_100_000)
    for content, message in (
        (zip_with_media(noise), "Without its photos and other media, it has 1.05 MB"),
        (zip_with_media(WHATSAPP)[:-200], "It has 2 MB, which is over this service’s limit of 1"),
        (zip_with_media("Kim: " + "Hello " * 4_000_000), "bytes when unpacked; split it"),
    ):
        choose_file(page, "chat.zip", content)
        expect(page.locator("#error")).to_contain_text(message)
        expect(page.locator("#error")).not_to_contain_text("emoflow analyze")


def test_a_request_is_dropped_when_the_user_moves_on(server, browser):
    tab, may_answer = browser.new_page(), threading.Event()
    server.script = lambda _: may_answer.wait(30) and NOTHING
    with serving(*server.flags, "--concurrency", "1", "--no-cache") as service:
        other_client = service.begin(len(WHATSAPP))
        other_client.send(WHATSAPP.encode())
        tab.goto(service.url)
        tab.set_input_files("#file", TICKETS)
        service.wait_for("emoflow_queue_taken 2.0")
        tab.set_input_files("#file", PARCEL)
        service.wait_for('emoflow_requests_total{status="499"} 1.0')
        service.wait_for("emoflow_queue_taken 2.0")
        tab.close()
        service.wait_for('emoflow_requests_total{status="499"} 2.0')
        may_answer.set()
        assert (other_client.getresponse().status, len(server.requests)) == (200, 1)


def test_the_api_docs_need_no_other_server(service, tab):
    tab.goto(f"{service.url}docs")
    expect(tab.locator("[data-path='/v1/analyze']")).to_be_visible(timeout=30_000)
