"""Renew the README's example output and its picture with the default model. It needs Chromium."""

import contextlib
import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import emoflow
from emoflow.pipeline.writers import to_bytes

EXAMPLE = "examples/parcel.txt"
SHOWN_AFTER_PEAK = 2


def renew_output(analysis: emoflow.Analysis) -> None:
    """The first `text` block gets the terminal's output, up to the emotion shifts."""
    output = to_bytes([analysis], "text").decode().partition("\nEmotion shifts")[0]
    readme = Path("README.md")
    before, after = re.split(r"(?s)```text\n.*?```", readme.read_text("utf-8"), maxsplit=1)
    readme.write_text(f"{before}```text\n{output}…\n```{after}", "utf-8")


def renew_picture(analysis: emoflow.Analysis) -> None:
    """The report with its most upset turn chosen."""
    peak = analysis.triage.peak_id or 1
    last_shown = min(peak + SHOWN_AFTER_PEAK, len(analysis.utterances))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        report = Path(folder, "report.html")
        report.write_text(emoflow.to_html(analysis), "utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1090, "height": 2400})
        page.goto(f"{report.as_uri()}#turn={peak}")
        bottom = page.evaluate(
            f"document.activeElement.blur(); rowOf({last_shown}).getBoundingClientRect().bottom"
        )
        page.screenshot(
            path="docs/report.png", clip={"x": 0, "y": 0, "width": 1090, "height": bottom}
        )


if __name__ == "__main__":
    with contextlib.chdir(Path(__file__).parents[1]):
        example = emoflow.analyze(next(emoflow.read(EXAMPLE)), emoflow.load(device="cpu"))
        renew_output(example)
        renew_picture(example)
