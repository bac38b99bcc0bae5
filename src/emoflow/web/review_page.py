"""The review page, from the report's components and its own, and what it shows of a record."""

from pathlib import Path
from typing import Any

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Conversation
from emoflow.reasoner.answer import boxed, parse_answer
from emoflow.report import page
from emoflow.traces import history
from emoflow.web.decisions import as_analysis

_ASSETS = Path(__file__).with_name("assets")
_SHARED = ("dom.js", "model.js", "transcript.js")
_OWN = ("labels.js", "trace.js", "review.js")


def review_html() -> str:
    return page.assemble(
        _ASSETS / "review.html",
        [page.ASSETS / "report.css", _ASSETS / "review.css"],
        [*(page.ASSETS / name for name in _SHARED), *(_ASSETS / name for name in _OWN)],
    )


def item(record: Conversation, revision: str) -> dict[str, Any]:
    analysis = as_analysis(record)
    shown = {
        "revision": revision,
        "status": review.status(record),
        "conversation": page.view(analysis),
        "triplets": [
            {key: getattr(t, key) for key in ("emotion_id", "cause_id", "emotion", "span")}
            for t in analysis.triplets
        ],
    }
    if history.has_generated_trace(record):
        parsed = parse_answer(record.trace["text"])
        shown["trace"] = {
            "reasoning": parsed.reasoning if parsed else record.trace["text"],
            "answer": boxed(links_of(analysis)),
            "history": record.trace["history"],
        }
    return shown
