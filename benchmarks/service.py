"""`serve` under 16 clients on loopback, beside `analyze`. Run it on an idle machine."""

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
from measure import analyze_command, cost, dialogues, saved

import emoflow

CLIENTS, ROUNDS, SIZE = 16, 5, 500


def load(port: int, bodies: list[str]) -> list[tuple[int, float]]:
    """Each request's status and seconds. A client sends its next as soon as it has an answer."""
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
        return [answer for own in pool.map(client, range(CLIENTS)) for answer in own]


def main(folder: Path) -> None:
    every = dialogues(SIZE)
    emoflow.load(device="cpu")  # So that nothing waits for a download.
    start, whole = (
        cost(analyze_command(saved(folder / "in.jsonl", own), folder / "out.jsonl")).seconds
        for own in (every[:1], every)
    )
    batch = (SIZE - 1) / (whole - start)
    print(f"analyze: {batch:.1f} conversations a second")

    bodies = [json.dumps(emoflow.to_record(conversation)) for conversation in every]
    command = [sys.executable, "-m", "emoflow", "serve", "--port", "0", "--device", "cpu"]
    answers, rates = [], []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as service:
        try:
            port = int(service.stdout.readline().rpartition(":")[2].strip("/\n"))
            for number in range(1, ROUNDS + 1):
                began = time.perf_counter()
                answers += load(port, bodies)
                rates.append(SIZE / (time.perf_counter() - began))
                megabytes = psutil.Process(service.pid).memory_info().rss / 1e6
                print(f"round {number}: {rates[-1]:.1f} a second, {megabytes:.0f} MB")
        finally:
            service.terminate()
    cuts = quantiles((seconds for _, seconds in answers), n=100)
    print(f"statuses: {dict(Counter(status for status, _ in answers))}")
    print(f"seconds a request: median {cuts[49]:.2f}, 99th percentile {cuts[98]:.2f}")
    print(f"the median round has {median(rates) / batch:.0%} of analyze's rate")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
