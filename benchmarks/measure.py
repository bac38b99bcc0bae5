"""Measure the time and peak memory of whole processes, and build inputs for the benchmarks."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import emoflow

# A child process inherits its parent's peak memory, so commands are started by this small script.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure_command(
    command: Sequence[str | Path], is_done: Callable[[], bool] = lambda: False
) -> Cost:
    """The time from start to exit, and the peak memory of the largest process, children included.

    A non-zero exit status is accepted if `is_done` returns True. An LLM run has such a status when
    only some conversations failed.
    """
    process = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *command], capture_output=True)
    seconds, peak, status = map(float, process.stdout.split())
    if status and not is_done():
        sys.exit(process.stderr.decode(errors="replace"))
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def median_costs(commands: dict[str, Sequence[str | Path]], rounds: int) -> dict[str, Cost]:
    """The commands run in turn, so that a slow period of the machine affects all of them."""
    costs = [
        {name: measure_command(command) for name, command in commands.items()}
        for _ in range(rounds)
    ]
    return {name: sorted(each[name] for each in costs)[rounds // 2] for name in commands}


def analyze_command(source: str | Path, output: Path, model: str = "") -> list[str | Path]:
    command = [sys.executable, "-m", "emoflow", "analyze", source, "--device", "cpu", "-o", output]
    return [*command, "--model", model] if model else command


def write_records(path: Path, conversations: Iterable[emoflow.Conversation]) -> Path:
    path.write_text("".join(json.dumps(emoflow.to_record(c)) + "\n" for c in conversations))
    return path


def one_conversation(size: int) -> emoflow.Conversation:
    """One conversation of `size` turns, taken in order from `ecf-natural:train`."""
    turns = (u for c in emoflow.read("ecf-natural:train") for u in c.utterances)
    utterances = [{"speaker": u.speaker, "text": u.text} for u in islice(cycle(turns), size)]
    return emoflow.from_record({"utterances": utterances})


def dialogues(count: int) -> list[emoflow.Conversation]:
    """XDailyDialog's English dialogues of about eight turns, shuffled and repeated as needed."""
    originals = list(emoflow.read("xdailydialog-en:train"))
    random.Random(0).shuffle(originals)
    turns = (
        [{"speaker": u.speaker, "text": u.text} for u in c.utterances] for c in cycle(originals)
    )
    return [emoflow.from_record({"id": n, "utterances": next(turns)}) for n in range(count)]
