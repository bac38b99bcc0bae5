"""What a real LLM's answers parse and score, on small slices of the valid splits.

To serve SmolLM2-1.7B-Instruct with conda-forge's llama.cpp:

    python benchmarks/smollm_gguf.py HuggingFaceTB/SmolLM2-1.7B-Instruct smollm-f16.gguf
    llama-quantize smollm-f16.gguf smollm.gguf Q4_0
    llama-server -m smollm.gguf --ctx-size 8192 --port 8080
    python benchmarks/llm.py http://127.0.0.1:8080/v1 smollm

Each request gets one try. A conversation with no usable answer counts as all missed.
"""

import argparse
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from talk import all_scores

import emoflow
from emoflow.chat.llm import Request
from emoflow.chat.pool import map_in_order
from emoflow.core.answer import Answer, links_of
from emoflow.core.counts import count, total
from emoflow.formats import records
from emoflow.reasoner.answer import completion
from emoflow.reasoner.loading import connect
from emoflow.reasoner.settings import Settings
from emoflow.traces import diagnostic, prompts
from emoflow.traces.pipeline import Pipeline

TURNS, MAX_CHARS = range(3, 7), 600
"""Only short conversations are drawn, so that one CPU thread can answer them."""
SHOWN = ("weighted_f1_6", "pair_f1", "felt_f1")
ANALYSES = {
    "base-en": ("ecf:valid", None),
    "direct": ("ecf:valid", {"style": "direct"}),
    "direct-no-schema": ("ecf:valid", {"style": "direct", "schema": False}),
    "free": ("ecf:valid", {"style": "free"}),
    "appraisal": ("ecf:valid", {"style": "appraisal"}),
    "talk-en": ("talk:valid", None),
    "talk": ("talk:valid", {"style": "talk"}),
    "talk-no-schema": ("talk:valid", {"style": "talk", "schema": False}),
}
RUNS = (*ANALYSES, "traces", "verifier", "verifier-no-schema")


@cache
def draw(split: str, size: int) -> list[emoflow.Analysis]:
    """Conversations with at least one cause. A smaller slice is the start of a larger one."""
    short = [
        c
        for c in emoflow.read(split)
        if c.triplets
        and len(c.utterances) in TURNS
        and sum(len(u.text) for u in c.utterances) <= MAX_CHARS
    ]
    random.Random(0).shuffle(short)
    return short[:size]


def save(conversations: Sequence[emoflow.Conversation], path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        records.write(conversations, out)


def analyse(run: str, arguments: argparse.Namespace, settings: dict) -> None:
    split, style = ANALYSES[run]
    gold = draw(split, arguments.size)
    if style:
        model = emoflow.load(arguments.url, llm=arguments.llm, spans=None, **settings, **style)
    else:
        model = emoflow.load(run, device="cpu")
    results = list(model.analyze(gold))
    save(results, arguments.out / f"{run}.jsonl")
    usable = [result for result in results if isinstance(result, emoflow.Analysis)]
    answers = (
        Answer.of(r) if isinstance(r, emoflow.Analysis) else Answer.missing(len(r.utterances))
        for r in results
    )
    pairs = zip(gold, answers, strict=True)
    scores = all_scores(total(count(g.speakers, Answer.of(g), answer) for g, answer in pairs))
    turns, triplets = sum(len(g.utterances) for g in gold), sum(len(links_of(g)) for g in gold)
    print(f"  {split}: {len(gold)} conversations, {turns} turns, {triplets} gold triplets")
    print(f"  usable {len(usable)}", *(f"{name} {scores[name]:.1f}" for name in SHOWN), sep="  ")
    found = [triplet for analysis in usable for triplet in analysis.triplets]
    print(f"  triplets {len(found)}, with their words {sum(bool(t.span) for t in found)}")
    for error, number in Counter(result.error for result in results if result.error).items():
        print(f"  {number} x {error}")


def write_traces(arguments: argparse.Namespace, settings: dict) -> None:
    gold, output = arguments.out / "gold.jsonl", arguments.out / "traces.jsonl"
    save(draw("ecf:valid", arguments.size), gold)
    output.unlink(missing_ok=True)
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    command = ["traces", gold, "-o", output, "--teacher", arguments.url, "--llm", arguments.llm]
    subprocess.run([sys.executable, "-m", "emoflow", *command, *flags], check=False)


def verify(arguments: argparse.Namespace, settings: dict, *, with_schema: bool) -> None:
    """The verifier alone, on the template's traces.

    A conversation's own trace restates its gold, so PASS is right. With the reasoning of another
    conversation before the same answer, FAIL is right.
    """
    chosen = Settings.of(settings)
    client = connect(arguments.url, arguments.llm, chosen)

    def outcome_of(pair: tuple[emoflow.Analysis, emoflow.Analysis]) -> str:
        gold, explained = pair
        turns = len(gold.utterances)
        trace = completion(Pipeline(chosen).make(explained).reasoning, links_of(gold))
        request = Request(
            messages=prompts.verifier(gold, chosen.modalities, trace),
            max_tokens=chosen.max_tokens,
            schema=diagnostic.schema(turns) if with_schema else None,
        )
        outcome = client.ask(request, lambda text: diagnostic.read_diagnostic(text, turns))
        return outcome.value.verdict if outcome.value else outcome.problem

    *own, last = draw("ecf:valid", arguments.size + 1)
    for title, explained in (("its own trace", own), ("another's trace", [*own[1:], last])):
        outcomes = map_in_order(outcome_of, zip(own, explained, strict=True), chosen.concurrency)
        for outcome, number in Counter(outcomes).items():
            print(f"  {title}: {number} x {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("url")
    parser.add_argument("llm")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=RUNS)
    parser.add_argument("--size", type=int, default=12, help="conversations in each slice")
    parser.add_argument("--max-tokens", type=int, default=700)
    parser.add_argument("--concurrency", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("build/llm"), help="for the records")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    settings = {key: getattr(arguments, key) for key in ("concurrency", "max_tokens")}
    settings["retries"] = 0
    for run in arguments.runs:
        print(run, flush=True)
        start = time.monotonic()
        if run in ANALYSES:
            analyse(run, arguments, settings)
        elif run == "traces":
            write_traces(arguments, settings)
        else:
            verify(arguments, settings, with_schema=run == "verifier")
        print(f"  {time.monotonic() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
