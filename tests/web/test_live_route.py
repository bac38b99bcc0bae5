"""The live routes of `emoflow serve`, with a real WebSocket client on loopback."""

import asyncio
import base64
import json
import re

import pytest
import requests
import websockets
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import emoflow
from emoflow.web.service.live import MAX_MESSAGE_BYTES
from tests.serving import TOKEN, serving

ANGRY = "I was charged twice for the same order! Fix it now."


@pytest.fixture(scope="module")
def service(tiny_model):
    """It stops cleanly while a client is connected, and has logged nothing of the requests."""
    with serving("--model", tiny_model) as running:
        yield running
        with connect(address(running), proxy=None):
            running.process.terminate()
            assert running.process.wait(60) == 0
        assert len(running.process.stderr.read().splitlines()) == 1


@pytest.fixture(scope="module")
def guarded(tiny_model):
    with serving("--model", tiny_model, "--max-open", "1", EMOFLOW_TOKEN="s3cret") as running:
        yield running


def address(service):
    return f"ws://127.0.0.1:{service.port}/v1/live"


def exchange(service, *lines, **options):
    with connect(address(service), proxy=None, **options) as socket:
        for line in lines:
            socket.send(json.dumps(line) if isinstance(line, dict) else line)
        return [json.loads(socket.recv(60)) for _ in lines]


def handshake_status(service, **options):
    try:
        exchange(service, **options)
    except InvalidStatus as refusal:
        return refusal.response.status_code
    return 101


def get(service, route, **keywords):
    return requests.get(service.url + route, timeout=60, **keywords)


def metric(service, name):
    found = re.search(rf"^emoflow_{name} (.+)", get(service, "metrics").text, re.MULTILINE)
    return float(found[1]) if found else 0


def test_turns_are_answered_as_in_python_and_listed_worst_first(service, tiny_model):
    calm = {"conversation": "T-1", "speaker": "Eli", "text": "What time do you open on Saturday?"}
    upset = {"conversation": "T-2", "speaker": "Omar", "text": ANGRY, "role": "customer"}
    _, bad, answer = exchange(service, calm, b"\xff", upset)
    update = emoflow.Live(tiny_model).add("Omar", ANGRY, role="customer")
    assert answer == {"conversation": "T-2"} | update.to_record()
    assert (bad["line"], "not UTF-8" in bad["error"]) == (2, True)

    response = get(service, "v1/live/conversations?limit=1")
    (worst,) = response.json()["conversations"]
    assert (worst["conversation"], worst["peak"]) == ("T-2", answer["alert"])
    assert response.json()["open"] == metric(service, "live_open") >= 2
    assert metric(service, "live_alerts_total") >= 1
    assert response.headers["Cache-Control"] == "no-store"


def test_a_named_conversation_goes_on_after_a_reconnection_and_an_unnamed_one_does_not(service):
    lines = ({"conversation": "again", "text": "Hello."}, "Kim: Hello.")
    ids = [[each["utterance"]["id"] for each in exchange(service, *lines)] for _ in range(2)]
    assert ids == [[1, 1], [2, 1]]


def test_a_long_message_gets_an_error_and_a_huge_one_ends_only_its_connection(service):
    refused, answered = exchange(service, "Kim: " + "a" * 100_000, "Kim: Hello.")
    assert "over the limit" in refused["error"]
    assert answered["utterance"]["id"] == 1
    with pytest.raises(ConnectionClosed):
        exchange(service, "a" * (MAX_MESSAGE_BYTES + 1))
    assert "utterance" in exchange(service, "Kim: Hello.")[0]


def test_a_client_that_does_not_read_is_made_to_wait_and_loses_nothing(service):
    count, answered = 600, 'live_lines_total{outcome="answered"}'
    # The note comes back in the answer, so the sockets' own buffers are soon full.
    line = json.dumps({"conversation": "slow", "text": "Hello.", "note": "n" * 60_000})

    async def run():
        async with websockets.connect(address(service), proxy=None, max_queue=1) as socket:

            async def send_all():
                for _ in range(count):
                    await socket.send(line)

            start = metric(service, answered)
            sending, seen = asyncio.create_task(send_all()), [start]
            while seen[-1] == start or seen[-1] != seen[-2]:
                await asyncio.sleep(0.5)
                seen.append(metric(service, answered))
            assert seen[-1] - start < count / 2
            assert not sending.done()
            assert "utterance" in exchange(service, "Kim: Others are still served.")[0]
            return [json.loads(await socket.recv())["utterance"]["id"] for _ in range(count)]

    assert asyncio.run(asyncio.wait_for(run(), 120)) == list(range(1, count + 1))


def test_without_a_token_other_sites_are_refused(service):
    assert handshake_status(service, origin=service.url.rstrip("/")) == 101
    assert handshake_status(service, origin="http://other.example") == 403
    for headers in ({"Origin": "http://other.example"}, {"Host": "other.example"}):
        assert get(service, "v1/live/conversations", headers=headers).status_code == 403


def as_subprotocols(token):
    return ["emoflow", "bearer." + base64.urlsafe_b64encode(token).decode().rstrip("=")]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({}, 401),
        ({"additional_headers": {"Authorization": "Bearer wrong"}}, 401),
        ({"subprotocols": as_subprotocols(b"wrong")}, 401),
        ({"additional_headers": TOKEN}, 101),
        ({"subprotocols": as_subprotocols(b"s3cret")}, 101),
    ],
)
def test_the_socket_needs_the_token(guarded, options, status):
    assert handshake_status(guarded, **options) == status


def test_the_list_needs_the_token_and_the_limit_is_a_flag(guarded):
    lines = ({"conversation": id, "text": "Hello."} for id in "ab")
    assert "--max-open" in exchange(guarded, *lines, additional_headers=TOKEN)[1]["error"]
    assert "missing or wrong" in get(guarded, "v1/live/conversations").json()["detail"]
    assert get(guarded, "v1/live/conversations", headers=TOKEN).json()["open"] == 1


def test_a_service_with_an_llm_says_that_it_cannot_run_live(server):
    with serving(*server.flags) as service:
        assert handshake_status(service) == 409
        assert "use an encoder" in get(service, "v1/live/conversations").json()["detail"]
