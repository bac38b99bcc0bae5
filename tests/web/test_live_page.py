"""The service's live tab in a real browser."""

import json

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from tests.serving import serving

# Its base64 has the characters that a subprotocol cannot hold.
TOKEN = "s3cret?>>~a"
SLOW = {"timeout": 60_000}


@pytest.fixture(scope="module")
def service(model):
    with serving(EMOFLOW_TOKEN=TOKEN) as running:
        yield running


@pytest.fixture
def page(browser, service):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.goto(service.url)
    page.get_by_role("tab", name="Live").click()
    yield page
    page.close()
    assert faults == []


def test_the_sample_is_replayed_and_listed_worst_first_with_reasons(page):
    expect(page.locator("#live-error")).to_contain_text("needs a token", **SLOW)
    page.fill("#token", "wrong")
    expect(page.locator("#live-error")).to_contain_text("The token is wrong", **SLOW)
    page.fill("#token", TOKEN)
    expect(page.locator("#live-count")).to_have_text("No conversation is open.", **SLOW)

    page.click("#replay")
    items = page.locator("#live-list li")
    expect(items.first).to_contain_text("7 turns", **SLOW)
    expect(items.locator("b")).to_contain_text(["double charge", "lost password", "new address"])
    expect(items.locator(".state")).to_have_text(["Alert", "Recovered", "Calm"])
    expect(items.first.locator(".reason")).to_contain_text("Omar")
    expect(items.first.locator("q")).not_to_be_empty()
    expect(items.last.locator(".reason")).to_have_count(0)
    expect(page.locator("#live-count")).to_have_text("3 open conversations, 1 with an alert.")
    expect(page.locator("#live-error")).to_be_hidden()

    page.click("#remove-sample")
    expect(items).to_have_count(0, **SLOW)
    page.get_by_role("tab", name="Live").press("ArrowLeft")
    expect(page.locator("#form #token")).to_have_value(TOKEN)
    expect(page.locator("#replay")).to_be_hidden()


def test_another_programs_turns_appear_as_text_and_an_old_list_is_not_kept(page, service):
    page.fill("#token", TOKEN)
    line = {"conversation": "<i>T-1</i>", "speaker": "<img src=x>", "text": "I am furious!"}
    address, token = f"ws://127.0.0.1:{service.port}/v1/live", {"Authorization": f"Bearer {TOKEN}"}
    with connect(address, proxy=None, additional_headers=token) as socket:
        socket.send(json.dumps(line))
        item = page.locator("#live-list li.alerting")
        expect(item).to_contain_text("<i>T-1</i>", **SLOW)
        expect(item).to_contain_text("<img src=x>")
        expect(item.locator("i, img")).to_have_count(0)

        page.context.set_offline(True)
        expect(page.locator("#live-error")).to_contain_text("could not be reached", **SLOW)
        expect(item).to_have_count(0)
        page.context.set_offline(False)
        expect(item).to_have_count(1, **SLOW)
        socket.send(json.dumps({"conversation": line["conversation"], "close": True}))
        expect(item).to_have_count(0, **SLOW)
