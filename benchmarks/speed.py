"""Compare emoflow's speed with a classifier, and with the machine's int8 matrix rate.

Run it on an idle machine.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import matrix_rate
from measure import analyze_command, measure_command, median_costs, write_records

import emoflow
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.runtime import load
from emoflow.encoder.windows import windows
from emoflow.models.families import DEFAULT_MODEL

HERE = Path(__file__).parent
ROUNDS = 3
# Multiplications and additions per token in RoBERTa-base's int8 layers. Each of its 12 layers has
# 12 × 768 × 768 weights. Attention and the output heads run in fp32, and are not counted.
TOKEN_OPERATIONS = 2 * 12 * 12 * 768**2


def classifier_command(source: Path, batch_size: int) -> list[str | Path]:
    return [sys.executable, HERE / "classifier.py", source, str(batch_size)]


def compare(title: str, source: Path, batch_sizes: list[int]) -> None:
    commands = {"emoflow": analyze_command(source, source.with_name("out.jsonl"))}
    commands |= {f"classifier, {n} per call": classifier_command(source, n) for n in batch_sizes}
    costs = median_costs(commands, ROUNDS)
    print(f"\n{title}, whole process, median of {ROUNDS}")
    for name, (seconds, megabytes) in costs.items():
        ratio = seconds / costs["emoflow"].seconds
        print(f"  {name:26}{seconds:7.2f} s{megabytes:7.0f} MB{ratio:7.2f}× emoflow's time")


def against_matrix_rate(conversations: list[emoflow.Conversation]) -> None:
    model = load(ModelFolder.find(DEFAULT_MODEL), use_gpu=False)
    tokens = 0
    for conversation in conversations:
        conversation_windows = windows(conversation.utterances, model.vocabulary, model.layout)
        tokens += sum(len(window.ids) for window in conversation_windows)
    rounds = []
    for _ in range(ROUNDS):
        peak = matrix_rate.operations_per_second(model.workers)
        start = time.perf_counter()
        list(model.analyze(conversations))
        rate = tokens * TOKEN_OPERATIONS / (time.perf_counter() - start)
        rounds.append((rate / peak, rate, peak))
    share, rate, peak = sorted(rounds)[ROUNDS // 2]
    print(f"\nECF test, {tokens:,} tokens, model loaded, {model.workers} cores, median of {ROUNDS}")
    print(f"  {rate / 1e9:.0f} GOP/s, which is {share:.0%} of the matrix rate of {peak / 1e9:.0f}")


def main(folder: Path) -> None:
    conversations = list(emoflow.read("ecf:test"))
    test = write_records(folder / "test.jsonl", conversations)
    chat = write_records(
        folder / "chat.jsonl", emoflow.read(HERE.parent / "examples" / "parcel.txt")
    )
    # Download the models and build the graph before the timing. After that, neither uses the
    # network.
    measure_command(analyze_command(chat, folder / "out.jsonl"))
    measure_command(classifier_command(chat, 1))
    os.environ["HF_HUB_OFFLINE"] = "1"
    compare("A ten-line chat", chat, [1])
    compare(f"ECF test, {sum(len(c.utterances) for c in conversations):,} messages", test, [32, 1])
    against_matrix_rate(conversations)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
