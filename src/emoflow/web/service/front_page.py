"""The service's page, and the answers that only this page asks for."""

import html
import json
import mimetypes
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from emoflow.core.errors import InputError
from emoflow.core.failure import Result
from emoflow.formats.files import is_media
from emoflow.formats.registry import READERS
from emoflow.pipeline.column_preview import preview_columns
from emoflow.pipeline.errors import TooLargeError
from emoflow.pipeline.inputs import Upload
from emoflow.pipeline.options import parse_reading_options
from emoflow.report import page
from emoflow.warnings_capture import capture_warnings
from emoflow.web.wording import for_page

_ASSETS = Path(__file__).parents[1] / "assets"
_LIVE_SAMPLE = _ASSETS / "live_sample.jsonl"
_OWN_SCRIPTS = ("zip.js", "settings.js", "service.js", "live.js")
# The reading options that the page offers, each with its label.
_LABELS = {
    "text_column": "Text column",
    "speaker_column": "Speaker column",
    "conversation_column": "Conversation column",
    "time_column": "Time column",
    "role_column": "Role column",
    "date_order": "Date order",
    "from": "Format",
}
# Any other option is a choice among the table's columns.
_CHOICES = {
    "date_order": [("dmy", "Day first"), ("mdy", "Month first"), ("ymd", "Year first")],
    "from": [(name, name) for name in sorted(READERS)],
}
_LABELS_BY_FLAG = {f"--{name.replace('_', '-')}": label for name, label in _LABELS.items()}


def front_html(*, has_token: bool, max_bytes: int) -> str:
    mimetypes.init()
    setup = {
        "maxBytes": max_bytes,
        "sample": list(map(json.loads, _LIVE_SAMPLE.read_text("utf-8").splitlines())),
        "mediaEndings": [e for e in {*mimetypes.types_map, ".webp"} if is_media(f"file{e}")],
        "settings": [
            {"name": name, "label": label, "choices": _CHOICES.get(name)}
            for name, label in _LABELS.items()
        ],
    }
    return page.assemble(
        _ASSETS / "service.html",
        [page.ASSETS / "report.css", _ASSETS / "service.css"],
        [page.ASSETS / "dom.js", *(_ASSETS / name for name in _OWN_SCRIPTS)],
        token_state="" if has_token else "hidden",
        setup=html.escape(json.dumps(setup)),
        **page.hashes(),
    )


def build_answer(
    upload: Upload,
    query: Mapping[str, Any],
    analyze: Callable[[Upload, Mapping[str, Any]], list[Result]],
) -> dict[str, Any]:
    """The report with its warnings, and a table's columns. A refusal has the columns too."""
    options = parse_reading_options(query)
    with capture_warnings() as warnings:
        try:
            report = page.to_html(analyze(upload, query))
        except TooLargeError:
            raise
        except InputError as error:
            columns = [column._asdict() for column in preview_columns(upload, options)]
            message = _with_column_advice(reword(str(error)), has_columns=bool(columns))
            raise HTTPException(422, {"error": message, "columns": columns}) from None
    with capture_warnings():
        columns = [column._asdict() for column in preview_columns(upload, options)]
    return {"report": report, "warnings": list(map(reword, warnings)), "columns": columns}


def reword(message: str) -> str:
    advice = "this page cannot help with that, so ask the person who runs this service"
    return for_page(message, _LABELS_BY_FLAG, advice)


def _with_column_advice(message: str, *, has_columns: bool) -> str:
    """A table with a header of long names is not recognised, so the user must say what it is."""
    problem, is_unknown, _ = message.partition("the format was not recognised")
    if has_columns and is_unknown:
        return f"{problem}{is_unknown}; if it is a table, set “Text column”, and “Format” to csv"
    return message
