"""How fast a report of 10,000 conversations opens and answers a filter, in Chromium.

The conversations are the talk corpus's labelled ones, repeated as needed, so no model runs.
Usage: report.py [COUNT]
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import emoflow

ROUNDS = 5
# The second callback runs after the first frame has been drawn.
DRAWN = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
FILTERS = {"search": "order not", "role": "customer", "emotion": "anger", "ending": "upset"}


def write_report(path: Path, count: int) -> None:
    originals = islice(cycle(emoflow.read("talk:valid")), count)
    analyses = [replace(analysis, id=f"T-{n}") for n, analysis in enumerate(originals)]
    path.write_text(emoflow.to_html(analyses), encoding="utf-8")
    turns = sum(len(analysis.utterances) for analysis in analyses)
    print(f"{count:,} conversations, {turns:,} turns, {path.stat().st_size / 1e6:.0f} MB")


def actions(page: Page, path: Path) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each filter starts from the whole list, which is its slowest case."""
    yield "open the file", partial(page.goto, path.as_uri())
    for name, value in FILTERS.items():
        event = f"new Event('{'input' if name == 'search' else 'change'}')"
        change = f"byId('{name}').value = '{value}'; byId('{name}').dispatchEvent({event})"
        yield f"filter by {name}", partial(page.evaluate, change)
        yield "reset", partial(page.evaluate, "byId('reset').click()")
    yield "sort by id", partial(page.evaluate, "byId('sort-conversation').click()")
    yield "open a row", partial(page.evaluate, "document.querySelector('#list a').click()")


def measure(page: Page, path: Path) -> Iterator[tuple[str, float, float]]:
    """Each action's seconds until the page is drawn, and the CPU seconds of the page's process."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable")

    def cpu_seconds() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ProcessTime")

    cpu_before = 0.0
    for name, action in actions(page, path):
        start = time.perf_counter()
        action()
        page.evaluate(DRAWN)
        seconds, cpu_after = time.perf_counter() - start, cpu_seconds()
        yield name, seconds, cpu_after - cpu_before
        cpu_before = cpu_after


def main(count: str = "10000") -> None:
    costs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        write_report(path, int(count))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            with browser.new_page() as page:
                for name, *cost in measure(page, path):
                    costs[name].append(cost)
    for name, rounds in costs.items():
        clock, cpu = (1000 * statistics.median(values) for values in zip(*rounds, strict=True))
        print(f"{name:18} {clock:6.0f} ms, {cpu:6.0f} ms of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
