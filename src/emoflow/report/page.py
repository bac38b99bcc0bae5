"""The HTML report: one file that holds its data, styles and scripts, and loads nothing else."""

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
from emoflow.core.emotions import matching_feeling
from emoflow.core.failure import Failure, Result
from emoflow.core.fields import without_nan
from emoflow.core.quotes import shorten
from emoflow.core.trace import Trace
from emoflow.core.triage import counted_turns, upset_of

ASSETS = Path(__file__).with_name("assets")
_STYLES = [ASSETS / name for name in ("report.css", "conversation.css", "list.css")]
# They are joined into one script, in this order.
_SCRIPTS = [
    ASSETS / f"{name}.js"
    for name in (
        *("dom", "model", "address", "filters", "list", "cards", "strip", "timeline"),
        *("player", "transcript", "conversation", "main"),
    )
]
_REASON_CHARS = 240


def to_html(analyses: Result | Iterable[Result]) -> str:
    """The report on one analysis or on many."""
    results = [analyses] if isinstance(analyses, Conversation) else analyses
    return of_views([view(result) for result in results])


def of_views(views: list[dict[str, Any]], addition: str | None = None, **more: object) -> str:
    """`addition` names a script and a style sheet that extend the page. `more` is their data."""
    scripts, styles = list(_SCRIPTS), list(_STYLES)
    if addition:
        scripts.append(ASSETS / f"{addition}.js")
        styles.append(ASSETS / f"{addition}.css")
    return assemble(
        ASSETS / "report.html", styles, scripts, data=_safe_json(views), more=_safe_json(more)
    )


def assemble(page: Path, styles: Iterable[Path], scripts: Iterable[Path], **values: str) -> str:
    """Put the styles and scripts into the page, with their hashes for its security policy."""
    style, script = _read(*styles), _read(*scripts)
    return Template(_read(page)).substitute(
        style=style, style_hash=_hash(style), script=script, script_hash=_hash(script), **values
    )


def hashes() -> dict[str, str]:
    """The hashes that a page's security policy must allow, to show the report in a frame."""
    return {
        "report_style_hash": _hash(_read(*_STYLES)),
        "report_script_hash": _hash(_read(*_SCRIPTS)),
    }


def _safe_json(data: object) -> str:
    # With no "<" in it, users' text cannot close the script element that holds it.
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
    """The report in a frame, which keeps its styles and scripts apart from the notebook's."""
    frame = Template(_read(ASSETS / "notebook.html"))
    return frame.substitute(page=html.escape(to_html(analysis)))


def _read(*assets: Path) -> str:
    return "".join(asset.read_text(encoding="utf-8") for asset in assets)


def _hash(content: str) -> str:
    return base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()


def view(analysis: Result) -> dict[str, Any]:
    """The page's data for one result. It has no `meta`, because reports are sent to others."""
    if isinstance(analysis, Failure):
        unlabelled = Analysis(
            id=analysis.id, source=analysis.source, utterances=analysis.utterances, triplets=()
        )
        return view(unlabelled) | {"model": analysis.model, "error": str(analysis.error)}
    flow, triage, turns = analysis.flow, analysis.triage, analysis.utterances
    return _reasoning(analysis) | {
        "id": analysis.id,
        "source": Path(analysis.source or "").name,
        "model": analysis.model,
        "turns": [_turn(*pair) for pair in zip(turns, analysis.emotions, strict=True)],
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
        "triage": {
            "score": triage.score,
            "ending": triage.ending,
            "first": triage.first_id,
            "peak": triage.peak_id,
            "reason": shorten(triage.reason.span_text, _REASON_CHARS) if triage.reason else None,
        },
        "countsEveryone": len(counted_turns(turns)) == len(turns),
        "moments": [
            {
                "first": moment.first,
                "last": moment.last,
                "cause": moment.cause_id,
                "span": moment.span,
                "felt": moment.emotion_ids,
            }
            for moment in analysis.moments
        ],
    }


def _turn(utterance: Utterance, emotion: str) -> dict[str, Any]:
    turn = {
        "id": utterance.id,
        "speaker": utterance.speaker,
        "role": utterance.role,
        "text": utterance.text,
        "skip": utterance.skip,
        "emotion": emotion,
        "feeling": matching_feeling(utterance.feeling, emotion),
        "confidence": utterance.confidence,
        "upset": round(upset_of(utterance, emotion), 2),
        "sentAt": utterance.sent_at,
        "startS": utterance.start_s,
    }
    given = {kind: without_nan(utterance.cues.get(kind)) for kind in ("audio", "video")}
    cues = {kind: str(cue) for kind, cue in given.items() if cue}
    return turn | {"cues": cues} if cues else turn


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
