"""Time and peak memory of whole processes, and the inputs that the benchmarks share."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import emoflow

# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss, status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: Sequence[str | Path], is_done: Callable[[], bool] = lambda: False) -> Cost:
    """From start to exit. The peak is that of the largest process, children included.

    `is_done` excuses an exit status, as that of an LLM which failed on some conversations.
    """
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *command], capture_output=True)
    seconds, peak, status = map(float, done.stdout.split())
    if status and not is_done():
        sys.exit(done.stderr.decode(errors="replace"))
    return Cost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def medians(commands: dict[str, Sequence[str | Path]], rounds: int) -> dict[str, Cost]:
    """The commands take turns, so that a slow minute of the machine's falls on all of them."""
    costs = [{name: cost(command) for name, command in commands.items()} for _ in range(rounds)]
    return {name: sorted(each[name] for each in costs)[rounds // 2] for name in commands}


def analyze_command(source: str | Path, output: Path) -> list[str | Path]:
    return [sys.executable, "-m", "emoflow", "analyze", source, "--device", "cpu", "-o", output]


def saved(path: Path, conversations: Iterable[emoflow.Conversation]) -> Path:
    path.write_text("".join(json.dumps(emoflow.to_record(c)) + "\n" for c in conversations))
    return path


def one_conversation(size: int) -> emoflow.Conversation:
    """The turns of ECF's train split in natural spelling, end to end."""
    turns = (u for c in emoflow.read("ecf-natural:train") for u in c.utterances)
    utterances = [{"speaker": u.speaker, "text": u.text} for u in islice(cycle(turns), size)]
    return emoflow.from_record({"utterances": utterances})


def dialogues(count: int) -> list[emoflow.Conversation]:
    """XDailyDialog's English ones, of about eight turns. Shuffled, and repeated if need be."""
    every = list(emoflow.read("xdailydialog-en:train"))
    random.Random(0).shuffle(every)
    turns = ([{"speaker": u.speaker, "text": u.text} for u in c.utterances] for c in cycle(every))
    return [emoflow.from_record({"id": n, "utterances": next(turns)}) for n in range(count)]
