"""emoflow beside a per-message classifier and the int8 matrix rate. Run it on an idle machine."""

import os
import sys
import tempfile
import time
from pathlib import Path

import matrix_rate
from measure import analyze_command, cost, medians, saved

import emoflow
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.runtime import load
from emoflow.encoder.windows import windows
from emoflow.models.families import DEFAULT_MODEL

HERE = Path(__file__).parent
ROUNDS = 3
# Multiplications and additions for one token in RoBERTa-base's int8 products: 12 layers, each with
# 12 squares of 768. Attention and the heads run in fp32 and count for nothing here.
TOKEN_OPERATIONS = 2 * 12 * 12 * 768**2


def classifier_command(source: Path, batch_size: int) -> list[str | Path]:
    return [sys.executable, HERE / "classifier.py", source, str(batch_size)]


def compare(title: str, source: Path, batch_sizes: list[int]) -> None:
    commands = {"emoflow": analyze_command(source, source.with_name("out.jsonl"))}
    commands |= {f"classifier, {n} a call": classifier_command(source, n) for n in batch_sizes}
    costs = medians(commands, ROUNDS)
    print(f"\n{title}, whole process, median of {ROUNDS}")
    for name, (seconds, megabytes) in costs.items():
        ratio = seconds / costs["emoflow"].seconds
        print(f"  {name:24}{seconds:7.2f} s{megabytes:7.0f} MB{ratio:7.2f}× emoflow's time")


def against_matrix_rate(conversations: list[emoflow.Conversation]) -> None:
    model = load(ModelFolder.find(DEFAULT_MODEL), use_gpu=False)
    tokens = 0
    for conversation in conversations:
        own = windows(conversation.utterances, model.vocabulary, model.layout)
        tokens += sum(len(window.ids) for window in own)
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
    test = saved(folder / "test.jsonl", conversations)
    chat = saved(folder / "chat.jsonl", emoflow.read(HERE.parent / "examples" / "parcel.txt"))
    # Downloads and the first build come before the timing, and neither side asks the Hub after.
    cost(analyze_command(chat, folder / "out.jsonl"))
    cost(classifier_command(chat, 1))
    os.environ["HF_HUB_OFFLINE"] = "1"
    compare("A ten-line chat", chat, [1])
    compare(f"ECF test, {sum(len(c.utterances) for c in conversations):,} messages", test, [1, 32])
    against_matrix_rate(conversations)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
