"""The review page, and the data that it gets for each record."""

import html
import json
from pathlib import Path
from typing import Any

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Conversation
from emoflow.core.emotions import FEELINGS
from emoflow.reasoner.answer import boxed
from emoflow.report import page
from emoflow.traces import history
from emoflow.web.decisions import as_analysis, has_labels, original_fields, reasoning_of
from emoflow.web.wording import for_page

_ASSETS = Path(__file__).with_name("assets")
_REPORT_SCRIPTS = ("dom.js", "model.js", "transcript.js")
_OWN_SCRIPTS = ("saving.js", "queue.js", "labels.js", "causes.js", "trace.js", "review.js")


def review_html() -> str:
    return page.assemble(
        _ASSETS / "review.html",
        [page.ASSETS / "report.css", _ASSETS / "review.css"],
        [*(page.ASSETS / name for name in _REPORT_SCRIPTS), *(_ASSETS / n for n in _OWN_SCRIPTS)],
        feelings=html.escape(json.dumps(FEELINGS)),
    )


def to_item(record: Conversation, revision: str) -> dict[str, Any]:
    """What the page needs to show one version of a record, and to change it."""
    analysis = as_analysis(record)
    error = original_fields(record).get("error") if review.status(record) else record.error
    item: dict[str, Any] = {
        "revision": revision,
        "status": review.status(record),
        "hasLabels": has_labels(record),
        "failure": for_page(str(error), {}) if error else None,
        "conversation": page.view(analysis),
        "feelings": [utterance.feeling for utterance in analysis.utterances],
        "triplets": [
            {key: getattr(t, key) for key in ("emotion_id", "cause_id", "emotion", "span")}
            for t in analysis.triplets
        ],
    }
    if history.has_generated_trace(record):
        # The page shows this trace in its own panel, not as notes beside the turns.
        item["conversation"] |= {"notes": None}
        item["trace"] = {
            "reasoning": reasoning_of(record),
            "answer": boxed(links_of(analysis)),
            "history": record.trace["history"],
        }
    return item
