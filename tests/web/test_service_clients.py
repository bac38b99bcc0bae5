"""The service with an LLM: clients that leave, and a server that fails."""

import json
import threading

from tests.scripted import NOTHING, Raw, completion
from tests.serving import serving


def send(service, *conversations):
    """Send a request, and do not wait for its answer."""
    records = ({"utterances": [{"text": text} for text in texts]} for texts in conversations)
    body = "\n".join(map(json.dumps, records)).encode()
    connection = service.begin(len(body))
    connection.send(body)
    return connection


def test_a_waiting_request_is_dropped_and_a_running_one_stops(server):
    was_asked, may_answer = threading.Event(), threading.Event()

    def answer_late(_):
        was_asked.set()
        may_answer.wait(30)
        return NOTHING

    server.script = answer_late
    with serving(*server.flags, "--concurrency", "1", "--no-cache") as service:
        running = send(service, ["One"], ["Two"], ["Three"])
        assert was_asked.wait(30)
        waiting = send(service, ["Four"])
        service.wait_for("emoflow_queue_taken 2.0")
        running.close()
        waiting.close()
        # The place of the waiting request is free at once, though the worker is still busy.
        service.wait_for("emoflow_queue_taken 1.0")
        may_answer.set()
        service.wait_for('emoflow_requests_total{status="499"} 2.0')
        assert len(server.requests) == 1
        assert send(service, ["Five"]).getresponse().status == 200
        service.process.terminate()
        assert "Traceback" not in service.process.stderr.read()


def test_a_caller_learns_the_real_cause_and_can_try_again(server):
    no_quota = Raw(429, {"error": {"code": "insufficient_quota"}})
    server.script = [no_quota, completion("", "content_filter"), "Pardon?", NOTHING]
    with serving(*server.flags, "--retries", "0") as service:
        responses = (send(service, ["One"]).getresponse() for _ in server.script)
        spent, *others = [(response.status, json.load(response)) for response in responses]
    assert (spent[0], "used up" in spent[1]["detail"]) == (502, True)
    filtered, unusable, good = (answer["records"][0] for _, answer in others)
    assert ("content filter" in filtered["error"], "no usable" in unusable["error"]) == (True, True)
    assert good["triplets"] == []
