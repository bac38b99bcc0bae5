"""The service does not go on working for a client that has left."""

import json
import threading

from tests.scripted import NOTHING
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
