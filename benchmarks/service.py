"""Compare `serve`, under 16 local clients, with `analyze`. Run it on an idle machine.

Usage: service.py [MODEL]
"""

import http.client
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles

import psutil
from measure import analyze_command, dialogues, measure_command, write_records

import emoflow
from emoflow.models.families import DEFAULT_MODEL

CLIENTS, ROUNDS, SIZE = 16, 5, 500


def send_requests(port: int, bodies: list[str]) -> list[tuple[int, float]]:
    """Each request's status and duration. Each client sends one request at a time."""
    waiting = iter(bodies)

    def client(_: int) -> list[tuple[int, float]]:
        connection, answers = http.client.HTTPConnection("127.0.0.1", port), []
        for body in waiting:
            start = time.perf_counter()
            connection.request("POST", "/v1/analyze", body)
            answer = connection.getresponse()
            answer.read()
            answers.append((answer.status, time.perf_counter() - start))
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [
            answer
            for client_answers in pool.map(client, range(CLIENTS))
            for answer in client_answers
        ]


def main(folder: Path, model: str = DEFAULT_MODEL) -> None:
    conversations = dialogues(SIZE)
    emoflow.load(model, device="cpu")  # Download the model before the timing starts.
    startup_s, total_s = (
        measure_command(
            analyze_command(write_records(folder / "in.jsonl", inputs), folder / "out.jsonl", model)
        ).seconds
        for inputs in (conversations[:1], conversations)
    )
    analyze_rate = (SIZE - 1) / (total_s - startup_s)
    print(f"analyze: {analyze_rate:.1f} conversations per second")

    bodies = [json.dumps(emoflow.to_record(conversation)) for conversation in conversations]
    command = [sys.executable, "-m", "emoflow", "serve", "--port", "0", "--device", "cpu"]
    command += ["--model", model]
    answers, rates = [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            port = int(service.stdout.readline().rpartition(":")[2].strip("/\n"))
            for number in range(1, ROUNDS + 1):
                began = time.perf_counter()
                answers += send_requests(port, bodies)
                rates.append(SIZE / (time.perf_counter() - began))
                megabytes = psutil.Process(service.pid).memory_info().rss / 1e6
                print(f"round {number}: {rates[-1]:.1f} per second, {megabytes:.0f} MB")
        finally:
            service.terminate()
    percentiles = quantiles((seconds for _, seconds in answers), n=100)
    print(f"statuses: {dict(Counter(status for status, _ in answers))}")
    print(
        f"seconds per request: median {percentiles[49]:.2f}, 99th percentile {percentiles[98]:.2f}"
    )
    print(f"the median round has {median(rates) / analyze_rate:.0%} of analyze's rate")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
