"""The speed, memory and quality of live conversations. Usage: live.py WHAT [MODEL] [--size N].

The times are for the turns of MAIA's support chats. Measure them on an idle machine.
"""

import argparse
import json
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from statistics import median, quantiles

import live_quality
import maia

import emoflow
from emoflow.encoder.past_only import KEPT_TOKENS
from emoflow.models import families
from emoflow.models.sessions import core_count
from emoflow.pipeline.open_conversations import LiveOptions, OpenConversations

EARLY_TURN = 20
SECONDS_BETWEEN_TURNS = 30
LOAD_SECONDS = 60


def support_turns() -> Iterator[emoflow.Utterance]:
    return cycle(turn for chat in maia.labelled_chats() for turn in chat[0].utterances)


def seconds_to_add(live: emoflow.Live, turn: emoflow.Utterance) -> float:
    start = time.perf_counter()
    live.add(turn.speaker, turn.text, role=turn.role)
    return time.perf_counter() - start


def length(name: str, size: int = 1000) -> None:
    """The cost of turn `size` against turn 20. Both conversations repeat the same 20 turns."""
    model = emoflow.load(name, device="cpu")
    script = list(islice(support_turns(), EARLY_TURN))
    short, long = emoflow.Live(model), emoflow.Live(model)
    before = [script[-back % EARLY_TURN] for back in range(size - 1, 0, -1)]
    for live, turns in ((short, script[1:]), (long, before)):
        for turn in turns:
            seconds_to_add(live, turn)
    # They take each turn alternately, so that a slow period of the machine affects both.
    times = [(seconds_to_add(short, turn), seconds_to_add(long, turn)) for turn in script]
    early, late = (1000 * sum(each) / len(each) for each in zip(*times, strict=True))
    print(f"mean of the {EARLY_TURN} turns from turn {EARLY_TURN}: {early:.1f} ms")
    print(f"mean of the same turns from turn {size:,}: {late:.1f} ms, {late / early:.2f} times")


def latency(name: str, size: int = 200) -> None:
    """The time for one turn in a conversation that is under way, on one core and on several."""
    for low_latency in (False, True):
        live = emoflow.Live(emoflow.load(name, device="cpu", low_latency=low_latency))
        times = [seconds_to_add(live, turn) for turn in islice(support_turns(), 10 + size)][10:]
        print(f"{size} turns, {low_latency=}: {describe(times)}")


def describe(seconds: list[float]) -> str:
    high = quantiles(seconds, n=100, method="inclusive")[-1]
    return f"median {1000 * median(seconds):.0f} ms, 99th percentile {1000 * high:.0f} ms"


def load(name: str, size: int = 1000) -> None:
    """`emoflow watch` with `size` open chats, each of which sends a turn every 30 seconds."""
    turns = support_turns()
    command = [sys.executable, "-m", "emoflow", "watch", "--model", name, "--device", "cpu"]
    with subprocess.Popen(
        [*command, "--max-open", str(size)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as watch:

        def send(lines: list[dict], gap_s: float) -> list[float]:
            """Each line's wait, from when it was due. A late sender cannot hide a backlog."""
            start = time.perf_counter()

            def write() -> None:
                for number, line in enumerate(lines):
                    time.sleep(max(0, start + number * gap_s - time.perf_counter()))
                    watch.stdin.write(json.dumps(line).encode() + b"\n")
                    watch.stdin.flush()

            threading.Thread(target=write, daemon=True).start()
            waits = []
            for number in range(len(lines)):
                if "error" in (answer := json.loads(watch.stdout.readline())):
                    sys.exit(answer["error"])
                waits.append(time.perf_counter() - start - number * gap_s)
            return waits

        # A long first turn fills each chat's window. A new chat would be cheaper than a real one.
        opening = " ".join(turn.text for turn in islice(turns, 20))[:500]
        send([{"conversation": chat, "text": opening} for chat in range(size)], 0)
        count = size * LOAD_SECONDS // SECONDS_BETWEEN_TURNS
        lines = [line_of(number % size, next(turns)) for number in range(count)]
        waits = send(lines, SECONDS_BETWEEN_TURNS / size)
        burst = send(lines[:200], 0)
    print(f"{size:,} chats, {count / LOAD_SECONDS:.1f} turns a second, {core_count()} cores")
    print(f"wait for an answer: {describe(waits)}, last turn {1000 * waits[-1]:.0f} ms")
    rate = len(burst) / burst[-1]
    print(f"at most {rate:.1f} turns a second, or {rate * SECONDS_BETWEEN_TURNS:,.0f} such chats")


def line_of(chat: int, turn: emoflow.Utterance) -> dict:
    return {"conversation": chat, "speaker": turn.speaker, "role": turn.role, "text": turn.text}


class RememberingNetwork:
    """Encodes each different window once. Callers get copies, so none shares memory."""

    def __init__(self, network) -> None:
        self._network, self._outputs = network, {}
        self.score_pairs = network.score_pairs

    def encode(self, window):
        if (key := window.ids.tobytes()) not in self._outputs:
            self._outputs[key] = self._network.encode(window)
        return self._outputs[key]._make(array.copy() for array in self._outputs[key])


def memory(name: str, size: int = 1000) -> None:
    """Peak memory with `size` open chats, each of which keeps as many tokens as a chat may.

    All chats say the same, so that the encoder need not run a million tokens.
    """
    model = families.load(name, device="cpu")
    model = replace(model, network=RememberingNetwork(model.network))
    conversations = OpenConversations(model, LiveOptions(max_open=size))
    texts = (turn.text for turn in support_turns())
    script = [" ".join(islice(texts, 8)) for _ in range(model.layout.max_cause_before)]
    tokens = sum(len(model.vocabulary.ids(text)) for text in script)
    peaks = []
    for chat in range(size):
        for number, text in enumerate(script):
            line = json.dumps({"conversation": chat, "speaker": "AB"[number % 2], "text": text})
            conversations.submit(number, line.encode(), "").result()
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peaks.append(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
    print(f"each chat said {tokens:,} tokens, and keeps at most {KEPT_TOKENS:,}")
    print(f"peak with 1 open: {peaks[0]:.0f} MB; with {len(conversations):,}: {peaks[-1]:.0f} MB")


BENCHMARKS = {
    function.__name__: function
    for function in (
        *(length, latency, load, memory),
        *(live_quality.loss, live_quality.threshold, live_quality.alerts),
    )
}


def main() -> None:
    listed = (f"{name}: {each.__doc__.splitlines()[0]}" for name, each in BENCHMARKS.items())
    parser = argparse.ArgumentParser(
        description="\n".join(listed), formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=BENCHMARKS)
    parser.add_argument("model", nargs="?", default=families.DEFAULT_MODEL)
    parser.add_argument("--size", type=int, help="the number of turns or of chats")
    arguments = parser.parse_args()
    BENCHMARKS[arguments.what](arguments.model, *filter(None, [arguments.size]))


if __name__ == "__main__":
    main()
