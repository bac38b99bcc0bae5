"""The HTML report: one file that holds its data, style and script, and asks for nothing else."""

import base64
import hashlib
import html
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from string import Template
from typing import Any, TextIO

from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.core.failure import Failure, Result
from emoflow.core.fields import without_nan
from emoflow.core.trace import Trace

ASSETS = Path(__file__).with_name("assets")
# In the order in which they use each other.
_SCRIPTS = (
    "dom.js",
    "model.js",
    "events.js",
    "timeline.js",
    "player.js",
    "transcript.js",
    "main.js",
)


def to_html(analyses: Result | Iterable[Result]) -> str:
    """The report on one analysis or on many."""
    each = [analyses] if isinstance(analyses, Conversation) else analyses
    return of_views([view(analysis) for analysis in each])


def of_views(views: list[dict[str, Any]], addition: str | None = None, **more: object) -> str:
    """`addition` names a script and a style sheet that add to the page; `more` is their data."""
    scripts = [ASSETS / name for name in _SCRIPTS]
    styles = [ASSETS / "report.css"]
    if addition:
        scripts.append(ASSETS / f"{addition}.js")
        styles.append(ASSETS / f"{addition}.css")
    return assemble(ASSETS / "report.html", styles, scripts, data=_inert(views), more=_inert(more))


def assemble(page: Path, styles: Iterable[Path], scripts: Iterable[Path], **values: str) -> str:
    """A page with its style and script inside it, and their hashes for its security policy."""
    style, script = "".join(map(_read, styles)), "".join(map(_read, scripts))
    return Template(_read(page)).substitute(
        style=style, style_hash=_hash(style), script=script, script_hash=_hash(script), **values
    )


def hashes() -> dict[str, str]:
    """What the policy of a page must allow, to show the report in a frame."""
    return {
        "report_style_hash": _hash(_read(ASSETS / "report.css")),
        "report_script_hash": _hash("".join(_read(ASSETS / name) for name in _SCRIPTS)),
    }


def _inert(data: object) -> str:
    # Users' text reaches the page only as JSON with no "<" in it, and the script sets it as text.
    return json.dumps(without_nan(data), separators=(",", ":")).replace("<", "\\u003c")


def write(
    analyses: Iterable[Result],
    out: TextIO,
    sounds: Callable[[Result], Mapping[int, bytes]] = lambda _: {},
) -> None:
    """`sounds` gives an mp3 for each turn that can be played."""
    views = []
    for analysis in analyses:
        views.append(view(analysis))
        for id, mp3 in sounds(analysis).items():
            views[-1]["turns"][id - 1]["mp3"] = base64.b64encode(mp3).decode()
    out.write(of_views(views))


def notebook_view(analysis: Analysis) -> str:
    """The report in a frame, which keeps its style and script apart from the notebook's."""
    frame = Template(_read(ASSETS / "notebook.html"))
    return frame.substitute(page=html.escape(to_html(analysis)))


def _read(asset: Path) -> str:
    return asset.read_text(encoding="utf-8")


def _hash(content: str) -> str:
    return base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()


def view(analysis: Result) -> dict[str, Any]:
    """Only what the page shows: a report is passed around, and `meta` may hold anything."""
    if isinstance(analysis, Failure):
        bare = Analysis(
            id=analysis.id, source=analysis.source, utterances=analysis.utterances, triplets=()
        )
        return view(bare) | {"model": analysis.model, "error": str(analysis.error)}
    flow = analysis.flow
    return _reasoning(analysis) | {
        "id": analysis.id,
        "source": Path(analysis.source or "").name,
        "model": analysis.model,
        "turns": [
            {
                "id": u.id,
                "speaker": u.speaker,
                "role": u.role,
                "text": u.text,
                "skip": u.skip,
                "emotion": emotion,
                "confidence": u.confidence,
                "sentAt": u.sent_at,
                "startS": u.start_s,
            }
            | _cues(u)
            for u, emotion in zip(analysis.utterances, analysis.emotions, strict=True)
        ],
        "links": [
            {
                "felt": t.emotion_id,
                "cause": t.cause_id,
                "emotion": t.emotion,
                "span": t.span,
                "confidence": t.confidence,
            }
            for t in analysis.triplets
            if t.cause_id is not None
        ],
        "shifts": [(shift.from_id, shift.to_id) for shift in flow.shifts],
        "core": flow.core_events,
    }


def _cues(utterance: Utterance) -> dict[str, Any]:
    given = {kind: without_nan(utterance.cues.get(kind)) for kind in ("audio", "video")}
    cues = {kind: str(cue) for kind, cue in given.items() if cue}
    return {"cues": cues} if cues else {}


def _reasoning(analysis: Analysis) -> dict[str, Any]:
    trace = Trace.of(analysis.trace)
    if trace is None:
        return {}
    notes: defaultdict[int, list[str]] = defaultdict(list)
    for turn in trace.turns:
        notes[turn.id].append(turn.text)
    for cause in trace.causes:
        if cause.reason:
            notes[cause.emotion_id].append(f"Why turn {cause.cause_id}: {cause.reason}")
    return {"macro": trace.macro, "notes": notes}
