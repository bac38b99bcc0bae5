"""Retries, the cache, concurrency and keys, against a scripted server."""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from emoflow.chat.pool import map_in_order
from tests.paths import PARCEL
from tests.scripted import NOTHING, Raw, Scripted, asked

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def many(saved):
    lines = (json.dumps({"id": n, "utterances": [{"text": f"Line {n}"}]}) for n in range(30))
    return saved("\n".join(lines), "many.jsonl")


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.fixture
def analyze(cli, server):
    return lambda source, *flags: cli("analyze", source, *server.flags, "--format", "jsonl", *flags)


@pytest.mark.parametrize("status", [429, 500, 503])
def test_a_busy_server_is_asked_again(server, analyze, status):
    server.script = [Raw(status), Raw(status), NOTHING]
    assert (analyze(PARCEL).status, len(server.requests)) == (0, 3)


@pytest.mark.parametrize(
    ("header", "waits"),
    [
        ("7", [7, 7, 7]),
        ("Fri, 01 Jan 2100 00:00:00 GMT", [120, 120, 120]),
        ("Thu, 01 Jan 1970 00:00:00 GMT", [0.5, 1, 2]),
        ("nan", [0.5, 1, 2]),
        ("soon", [0.5, 1, 2]),
    ],
)
def test_it_waits_as_the_server_asks_or_longer_each_time(
    server, analyze, monkeypatch, header, waits
):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    server.script = [Raw(503, "", [("Retry-After", header)])] * 3 + [NOTHING]
    assert analyze(PARCEL).status == 0
    assert slept == pytest.approx(waits, abs=0.25)


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        (Raw(429), "kept answering 429", 5),
        (Raw(400, {"error": {"message": "too long"}}), "too long", 1),
        (Raw(200, "<html>"), "not a chat completion", 1),
        (Raw(200, {"choices": []}), "not a chat completion", 1),
    ],
)
def test_a_refusal_fails_the_conversation_and_is_not_cached(
    server, analyze, reply, message, requests
):
    server.script = [reply]
    result = analyze(PARCEL)
    assert (result.status, len(server.requests)) == (1, requests)
    assert message in records(result)[0]["error"]
    server.script = [NOTHING]
    assert analyze(PARCEL).status == 0


def test_a_time_out_is_retried_then_fails(server, analyze):
    released = threading.Event()

    def late(_):
        released.wait(60)
        return NOTHING

    server.script = [late, NOTHING]
    assert analyze(PARCEL, "--timeout", 1, "--no-cache").status == 0
    server.script = [late]
    assert "in time" in records(analyze(PARCEL, "--timeout", 0.1, "--retries", 0))[0]["error"]
    released.set()


@pytest.mark.parametrize(
    ("status", "message"), [(401, "OPENAI_API_KEY"), (404, "does not serve"), (503, "in a row")]
)
def test_a_server_that_serves_nobody_stops_the_run(server, analyze, many, saved, status, message):
    server.script = [Raw(status)]
    earlier = saved("earlier", "out.jsonl")
    result = analyze(many, "--retries", 0, "--concurrency", 2, "-o", earlier)
    assert (result.status, earlier.read_text()) == (1, "earlier")
    assert message in result.err.splitlines()[-1]
    assert len(server.requests) < 20


def test_so_does_one_that_is_not_there(server, analyze):
    server.close()
    assert "cannot be reached" in analyze(PARCEL, "--retries", 0).err


def test_requests_run_side_by_side_and_come_back_in_order(server, analyze, many):
    together = threading.Barrier(5, timeout=60)

    def answer(_):
        together.wait()
        return NOTHING

    server.script = answer
    found = records(analyze(many, "--concurrency", 5))
    assert [(r["id"], r["triplets"]) for r in found] == [(str(n), []) for n in range(30)]


def test_the_input_is_read_only_a_little_ahead():
    items = iter(range(10_000))
    results = map_in_order(str, items, 2)
    assert next(results) == "0"
    results.close()
    assert next(items) < 20


def test_a_killed_run_pays_only_for_what_was_under_way(server, analyze, many):
    reached, released = threading.Event(), threading.Event()

    def answer(body):
        if asked(body).endswith("Line 20") and not reached.is_set():
            reached.set()
            released.wait(60)
        return NOTHING

    server.script = answer
    command = [sys.executable, "-m", "emoflow", "analyze", many, *server.flags, "--concurrency=1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGKILL)
    released.set()
    resumed = analyze(many)
    assert len(server.requests) == 30 + 1
    assert "requests: 10; answers from the cache: 20" in resumed.err
    assert analyze(many).out == resumed.out == analyze(many, "--no-cache").out


def test_equal_conversations_are_paid_for_once(server, analyze, saved):
    lines = (json.dumps({"id": n, "utterances": [{"text": "Hello"}]}) for n in range(8))
    assert len(records(analyze(saved("\n".join(lines))))) == 8
    assert len(server.requests) == 1


def test_the_cache_tells_models_apart_is_private_and_survives_damage(server, analyze):
    folder = Path(os.environ["EMOFLOW_CACHE"], "answers")
    analyze(PARCEL, "--no-cache")
    assert not folder.exists()
    analyze(PARCEL)
    analyze(PARCEL, "--llm", "another")
    for file in folder.rglob("*.json"):
        file.write_text("{")
    assert (analyze(PARCEL).status, len(server.requests)) == (0, 4)
    assert folder.stat().st_mode & 0o077 == 0


def test_the_key_goes_to_the_server_and_nowhere_else(server, analyze, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    echo = {"error": {"message": f"{KEY} sent: my parcel"}}
    server.script = [Raw(401, echo), Raw(400, echo), NOTHING]
    results = [analyze(PARCEL) for _ in range(3)]
    results += [analyze(PARCEL, "--model", server.url.replace("//", f"//me:{KEY}@"))]
    results += [analyze(PARCEL, "--model", f"{server.url}?key={KEY}")]
    assert [result.status for result in results] == [1, 1, 0, 1, 1]
    assert [headers["Authorization"] for headers in server.headers] == [f"Bearer {KEY}"] * 3
    (cached,) = Path(os.environ["EMOFLOW_CACHE"], "answers").rglob("*.json")
    assert KEY not in repr(results) + cached.read_text()
    assert not any("my parcel" in result.err for result in results)


def test_the_text_goes_to_no_server_but_the_named_one(server, analyze, monkeypatch):
    other = Scripted()
    for name in ("http_proxy", "HTTP_PROXY", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, other.url.removesuffix("/v1"))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server.script = [Raw(307, "", [("Location", f"{other.url}/chat/completions")])]
    result = analyze(PARCEL)
    other.close()
    assert (result.status, len(server.requests), other.requests) == (1, 1, [])


@pytest.mark.parametrize("ending", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_url_as_people_give_it(server, analyze, ending):
    result = analyze(PARCEL, "--model", server.url.removesuffix("/v1") + ending)
    assert (result.status, len(server.requests), records(result)[0]["triplets"]) == (0, 1, [])


def test_the_account_that_pays_can_be_named(server, analyze, monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT_ID", "support")
    monkeypatch.delenv("OPENAI_ORG_ID", raising=False)
    analyze(PARCEL)
    (headers,) = server.headers
    assert (headers["OpenAI-Project"], headers["OpenAI-Organization"]) == ("support", None)


def test_only_a_usable_answer_is_cached(server, analyze):
    server.script = ["Pardon?"]
    assert analyze(PARCEL).status == 1
    assert not list(Path(os.environ["EMOFLOW_CACHE"], "answers").rglob("*.json"))
    server.script = ["Pardon?"] * 4 + [NOTHING]
    second = analyze(PARCEL)
    assert (second.status, len(server.requests)) == (0, 3 + 2)
    assert (analyze(PARCEL).out, len(server.requests)) == (second.out, 5)


def test_an_unusable_answer_that_the_release_cached_is_replaced(server, analyze):
    analyze(PARCEL)
    (file,) = Path(os.environ["EMOFLOW_CACHE"], "answers").rglob("*.json")
    released = {"is_cut_off": False, "prompt_tokens": 1, "answer_tokens": 1}
    for text, requests in ((NOTHING, 1), ("Pardon?", 2)):
        file.write_text(json.dumps(released | {"text": text}))
        assert (analyze(PARCEL, "--retries", 0).status, len(server.requests)) == (0, requests)
    assert "Pardon" not in file.read_text()
