"""How long a save takes in `emoflow review`, and whether a kill can damage the file.

It needs Chromium on PATH. Run it on an idle machine.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import requests
from playwright.sync_api import sync_playwright

import emoflow
from emoflow.core.emotions import LABELS

TARGET_MS = 200
TURNS = 12
SUPPORT_CHATS = Path(__file__).with_name("support.jsonl")

# From the key to the first frame after the page says that the change is on the disk.
TIME_ONE_SAVE = """key => new Promise(done => {
  const [start, status] = [performance.now(), document.getElementById("saved")];
  new MutationObserver((_, observer) => {
    if (!status.textContent.startsWith("Saved")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  }).observe(status, { childList: true });
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def write_analyses(path: Path, count: int) -> None:
    """Turns of support chats, with made-up labels of the size that a model writes."""
    turns = cycle([u for chat in emoflow.read(SUPPORT_CHATS) for u in chat.utterances])
    scores = dict.fromkeys(LABELS, 0.0625) | {"anger": 0.625}
    label = {"emotion": "anger", "confidence": 0.625, "scores": scores}
    triplets = [{"emotion_id": n, "cause_id": n, "emotion": "anger"} for n in range(1, TURNS + 1)]
    with path.open("w", encoding="utf-8") as out:
        for number in range(count):
            said = [{"speaker": u.speaker, "text": u.text} | label for u in islice(turns, TURNS)]
            record = {"id": f"T-{number}", "utterances": said, "triplets": triplets}
            out.write(json.dumps(record) + "\n")


@contextmanager
def reviewing(path: Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [sys.executable, "-m", "emoflow", "review", str(path), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def time_saves(path: Path, count: int) -> list[float]:
    """In milliseconds. Each conversation gets one change of an emotion."""
    program = shutil.which("chromium") or shutil.which("google-chrome")
    with reviewing(path) as (_, url), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.goto(url)
        page.wait_for_selector("#turn-1")
        times = []
        for _ in range(count):
            times.append(page.evaluate(TIME_ONE_SAVE, "3"))
            page.keyboard.press("n")
        return times


def accept_until_killed(path: Path, indices: list[int], delay_s: float) -> list[int]:
    """The indices of the records whose saves the server confirmed."""
    confirmed = []
    with reviewing(path) as (process, url), requests.Session() as http:
        http.trust_env = False
        http.headers["Origin"] = "/".join(url.split("/")[:3])
        threading.Timer(delay_s, process.kill).start()
        for index in indices:
            address = f"{url}records/{index}"
            try:
                decision = {"action": "accept", "revision": http.get(address).json()["revision"]}
                answer = http.post(address, json=decision)
            except requests.RequestException:
                break
            answer.raise_for_status()
            confirmed.append(index)
    return confirmed


def check_kills(path: Path, kills: int) -> int:
    """Exits if a kill loses a record or a confirmed save. Returns the number of such saves."""
    delays, saves = random.Random(0), 0
    records = list(emoflow.read(path))
    ids = [record.id for record in records]
    for _ in range(kills):
        to_do = [index for index, record in enumerate(records) if not record.review]
        confirmed = accept_until_killed(path, to_do, delays.uniform(0.05, 0.5))
        records = list(emoflow.read(path))
        if [r.id for r in records] != ids or not all(records[i].review for i in confirmed):
            sys.exit("a kill lost a record or a confirmed save")
        saves += len(confirmed)
    return saves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--conversations", type=int, default=2_000)
    parser.add_argument("--saves", type=int, default=50)
    parser.add_argument("--kills", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.jsonl")
        write_analyses(path, arguments.conversations)
        times = time_saves(path, arguments.saves)
        print(f"{arguments.conversations:,} conversations, {path.stat().st_size / 1e6:.1f} MB")
        for name, time in (("median", median(times)), ("slowest", max(times))):
            print(f"{name} save: {time:.0f} ms, {time / TARGET_MS:.0%} of {TARGET_MS} ms")
        saves = check_kills(path, arguments.kills)
        print(f"after {arguments.kills} kills the file is whole, with all {saves} confirmed saves")


if __name__ == "__main__":
    main()
