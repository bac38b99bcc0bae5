"""Fuzz emoflow's parsers with atheris: `python -m scripts.fuzz [--seconds 10] [TARGET ...]`.

A parser must give a result or an InputError, within a second. Its records must be valid JSON, and
must read back unchanged. The first input of each kind of failure is saved, and the run goes on.
"""

import argparse
import copy
import io
import json
import logging
import multiprocessing
import random
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import atheris

with atheris.instrument_imports(include=["emoflow.formats", "emoflow.core", "emoflow.reasoner"]):
    import emoflow
    from emoflow.formats import files, long_lists, reading, times
    from emoflow.formats.html_text import html_to_text
    from emoflow.formats.options import ReadOptions
    from emoflow.formats.tables.clutter import find_clutter
    from emoflow.media import rttm
    from emoflow.reasoner import answer, trace

from tests.formats.seeds import ODD_VALUES, SEEDS, slots
from tests.formats.vendors import zipped

MAX_SECONDS = 1
MAX_BYTES = 8192


class Target(NamedTuple):
    parse: Callable[[bytes], object]
    seeds: list[bytes]


def read(data: bytes, format: str | None = None) -> None:
    opened = files.open_stream("input", io.BytesIO(data), ReadOptions(format=format))
    for conversation in reading.read_opened(opened):
        line = json.dumps(emoflow.to_record(conversation), allow_nan=False)
        try:
            assert emoflow.from_record(json.loads(line)) == conversation
        except emoflow.InputError as error:
            raise AssertionError("a record does not read back") from error


def on_text(parse: Callable[[str], object], seed: str) -> Target:
    return Target(lambda data: parse(data.decode(errors="replace")), [seed.encode()])


def read_rttm(data: bytes) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.rttm")).write_bytes(data)
        rttm.Rttm(path, Path("a.wav")).speaker(0, 1)


def parse_reasoning(text: str) -> None:
    answer.parse_answer(text)
    trace.parse_trace(text, "appraisal", text)


TABLE_OF_THREADS = b'ticket,description,thread\n1,Late,"[3/4/26 9:06] Ben: b\nAna (0:01): a"'
TRANSCRIPT = "---\ntitle: a\n---\n# 📖 Transcript\n### 00:00:01\n**Ana:** Hi\n[0:02] BEN (sad): No"
REASONING = (
    "Macro appraisal\nLate.\nReappraisal\n[1] Ana\nEmotion: anger\nCausal attribution\n"
    '[1] is caused by [1]: late\n\\boxed{[[1, 1, "anger"]]}'
)
TARGETS = {
    **{name: Target(partial(read, format=name), [seed]) for name, seed in SEEDS.items()},
    "detection": Target(read, [seed for name, seed in SEEDS.items() if name != "parquet"]),
    "threads-in-cells": Target(read, [TABLE_OF_THREADS]),
    "notes": Target(read, [TRANSCRIPT.encode()]),
    "json-lines": Target(read, [(SEEDS["sharegpt"] + b"\n") * 2, b'{"text": "Hi"}\n' * 2]),
    "zip": Target(read, [zipped(**{"2026-03-14.json": SEEDS["slack"], "a.eml": SEEDS["email"]})]),
    "long-list": Target(
        lambda data: long_lists.as_json_lines(data[:9], io.BytesIO(data[9:])).close(),
        [SEEDS["slack"]],
    ),
    "html": on_text(html_to_text, '<blockquote><pre>a\nb</pre><img alt="😡"></blockquote>'),
    "clutter": on_text(find_clutter, "<p>Hi</p>\nOn 1 May, Cy wrote:\n> No\nBest,\nAna"),
    "times": on_text(partial(times.parse_time, order="dmy"), "3 March 2026 9:05:01.5 PM +01:00"),
    "rttm": Target(read_rttm, [b"SPEAKER a 1 0.5 1.0 <NA> <NA> Ana <NA> <NA>"]),
    "reasoning": on_text(parse_reasoning, REASONING),
}


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Random bytes rarely give valid JSON or a valid zip, so these are also changed inside."""
    chance = random.Random(seed)
    if chance.random() < 0.7:
        with suppress(Exception):
            change = mutate_zip if zipfile.is_zipfile(io.BytesIO(data)) else mutate_json
            return change(data, chance)[:max_size]
    return atheris.Mutate(data, max_size)


def mutate_json(data: bytes, chance: random.Random) -> bytes:
    value = json.loads(data)
    places = list(slots(value))
    (container, key), (other, other_key) = chance.choices(places, k=2)
    container[key] = copy.deepcopy(chance.choice([*ODD_VALUES, other[other_key]]))
    if chance.random() < 0.1:
        del container[key]
    return json.dumps(value).encode()


def mutate_zip(data: bytes, chance: random.Random) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice(list(members))
    members[name] = mutate(members[name], MAX_BYTES, chance.getrandbits(32))
    return zipped(**members)


def fuzz(name: str, seconds: int, out: Path) -> None:
    def try_input(data: bytes) -> None:
        start, failure = time.process_time(), None
        try:
            with suppress(emoflow.InputError):
                TARGETS[name].parse(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            failure = f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
        if time.process_time() - start > MAX_SECONDS:
            failure = "slow"
        if failure and not (path := out / f"failure-{name}-{failure}").exists():
            path.write_bytes(data)

    corpus = out / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(TARGETS[name].seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-timeout=30", "-verbosity=0"]
    flags += [
        "-rss_limit_mb=2048",
        "-print_final_stats=1",
        f"-artifact_prefix={out}/failure-{name}-",
    ]
    atheris.Setup([sys.argv[0], str(corpus), *flags], try_input, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=10, help="for each target")
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"))
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in arguments.targets or TARGETS:
        print(name, file=sys.stderr, flush=True)
        for seed in TARGETS[name].seeds:
            TARGETS[name].parse(seed)  # This also imports what the parser needs.
        # libFuzzer ends the process that it runs in.
        run = multiprocessing.get_context("fork").Process(
            target=fuzz, args=(name, arguments.seconds, arguments.out)
        )
        run.start()
        run.join()
    failures = sorted(arguments.out.glob("failure-*"))
    print("\n".join(map(str, failures)) or "No failures.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
