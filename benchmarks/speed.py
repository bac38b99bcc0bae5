"""Compare emoflow's speed with a classifier's, on real support chats. Run it on an idle machine.

Usage: speed.py [ROUNDS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import classifier
import maia
import matrix_rate
from measure import analyze_command, measure_command, median_costs, write_records

import emoflow
from emoflow.encoder.windows import windows
from emoflow.models import families
from emoflow.models.sessions import core_count

HERE = Path(__file__).parent
MODELS = ("talk-en", "talk-en-small")
SHORT_CHAT_ROUNDS = 5
# Multiplications and additions per token in RoBERTa-base's int8 layers. Each of its 12 layers has
# 12 × 768 × 768 weights. Attention and the output heads run in fp32, and are not counted.
TOKEN_OPERATIONS = 2 * 12 * 12 * 768**2

Commands = dict[str, list[str | Path]]


def our_commands(source: Path) -> Commands:
    out = source.with_name("out.jsonl")
    return {model: analyze_command(source, out, model) for model in MODELS}


def rival_commands(source: Path, graph: Path) -> Commands:
    command = [sys.executable, HERE / "classifier.py", source]
    return {"classifier in PyTorch": command, "classifier in int8 ONNX": [*command, graph]}


def short_chat(source: Path, graph: Path) -> None:
    costs = median_costs(our_commands(source) | rival_commands(source, graph), SHORT_CHAT_ROUNDS)
    print(f"\nA ten-line chat, whole processes, median of {SHORT_CHAT_ROUNDS}")
    for name, (seconds, megabytes) in costs.items():
        print(f"  {name:26}{seconds:7.2f} s{megabytes:7.0f} MB", flush=True)


def support_chats(source: Path, graph: Path, rounds: int) -> float:
    """Our whole process against the rivals' inference alone. Returns talk-en's seconds."""
    ours, rivals = our_commands(source), rival_commands(source, graph)
    seconds = {name: [] for name in ours | rivals}
    peaks = {}
    # The commands run in turn, so that a slow period of the machine affects all of them.
    for _ in range(rounds):
        for name, command in ours.items():
            taken, peaks[name] = measure_command(command)
            seconds[name].append(taken)
        for name, command in rivals.items():
            printed = subprocess.run(command, capture_output=True, check=True).stdout
            seconds[name].append(float(printed))
    middle = {name: median(each) for name, each in seconds.items()}
    print(f"\nMAIA's support chats, median of {rounds}")
    for name, each in seconds.items():
        line = f"  {name:26}{middle[name]:7.1f} s ({min(each):.1f} to {max(each):.1f})"
        if name in ours:
            ratios = " and ".join(f"{middle[rival] / middle[name]:.2f}×" for rival in rivals)
            print(f"{line}, whole process, {peaks[name]:.0f} MB, {ratios} as fast as the rivals")
        else:
            print(f"{line}, inference alone")
    return middle["talk-en"]


def against_matrix_rate(conversations: list[emoflow.Conversation], seconds: float) -> None:
    model = families.load("talk-en", device="cpu")
    tokens = sum(
        len(window.ids)
        for conversation in conversations
        for window in windows(conversation.utterances, model.vocabulary, model.layout)
    )
    rate = tokens * TOKEN_OPERATIONS / seconds
    peak = matrix_rate.operations_per_second(core_count())
    print(f"\ntalk-en read {tokens:,} tokens on {core_count()} cores")
    print(f"  {rate / 1e9:.0f} GOP/s, {rate / peak:.0%} of the matrix rate of {peak / 1e9:.0f}")


def main(folder: Path, rounds: int = 3) -> None:
    conversations = [conversation for conversation, _ in maia.labelled_chats()]
    chats = write_records(folder / "chats.jsonl", conversations)
    parcel = emoflow.read(HERE.parent / "examples" / "parcel.txt")
    chat = write_records(folder / "chat.jsonl", parcel)
    # Download the models and build the graphs before the timing.
    classifier.export_int8(graph := folder / "classifier.onnx")
    median_costs(our_commands(chat) | rival_commands(chat, graph), 1)
    os.environ["HF_HUB_OFFLINE"] = "1"
    short_chat(chat, graph)
    against_matrix_rate(conversations, support_chats(chats, graph, rounds))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))
