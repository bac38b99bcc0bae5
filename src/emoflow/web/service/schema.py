"""What the service takes and gives, for its OpenAPI document. `core.record` does the checking."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from emoflow.core.emotions import EMOTIONS, FEELINGS, LABELS
from emoflow.core.errors import error_context
from emoflow.formats.options import DATE_ORDERS, GAP, ReadOptions, parse_gap
from emoflow.formats.registry import READERS


class Query(BaseModel):
    format: Literal["json", "html"] = Field("json", description="records, or the report")
    name: str = Field(
        "request", min_length=1, max_length=200, description="the `source`; it is never opened"
    )
    reader: Literal[*READERS] | None = Field(None, alias="from")  # type: ignore[valid-type]
    gap: str = Field(GAP, description="split a chat at a longer silence: 30m, 6h, 2d or none")
    date_order: Literal[*DATE_ORDERS] | None = None  # type: ignore[valid-type]
    text_column: str | None = None
    speaker_column: str | None = None
    conversation_column: str | None = None
    time_column: str | None = None
    role_column: str | None = None

    def options(self) -> ReadOptions:
        keys = [key for key in type(self).model_fields if key.endswith(("_column", "_order"))]
        with error_context("gap"):
            gap = parse_gap(self.gap)
        return ReadOptions(format=self.reader, gap=gap, **{k: getattr(self, k) for k in keys})


class Utterance(BaseModel):
    id: int
    speaker: str | None
    text: str
    emotion: Literal[*LABELS] | None = None  # type: ignore[valid-type]
    confidence: float | None = None
    feeling: Literal[*FEELINGS] | None = None  # type: ignore[valid-type]
    scores: dict[str, float] | None = Field(None, description="a share for each of the labels")


class Triplet(BaseModel):
    emotion_id: int
    cause_id: int
    emotion: Literal[*EMOTIONS]  # type: ignore[valid-type]
    span: tuple[int, int] | None = Field(None, description="half-open, in code points")
    span_text: str | None = None
    confidence: float | None = None


class Record(BaseModel):
    version: Literal[1] = Field(alias="schema")
    id: str
    source: str
    model: str
    meta: dict[str, Any]
    utterances: list[Utterance]
    triplets: list[Triplet] | None = None
    flow: dict[str, Any] | None = Field(None, description="shifts, core_events and segments")
    error: str | None = Field(None, description="why an LLM failed; then there are no triplets")


class Answer(BaseModel):
    records: list[Record]
    warnings: list[str]


class Health(BaseModel):
    status: Literal["ok"]
    model: str


class Refusal(BaseModel):
    detail: str


_FILE = {"type": "string", "format": "binary"}
_TURN = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": {"type": "string"},
        **{key: {"type": ["string", "null"]} for key in ("speaker", "role", "sent_at")},
    },
}
_RECORD = {
    "type": "object",
    "required": ["utterances"],
    "properties": {
        "id": {"type": "string"},
        "meta": {"type": "object"},
        "utterances": {"type": "array", "minItems": 1, "items": _TURN},
    },
}
_SAID = [("Max", "Your visit was cancelled."), ("Zoe", "Again? I am sick of this!")]

BODY = {
    "required": True,
    "description": "A record, or a file in any input format. The content decides, not its type.",
    "content": {
        "application/json": {
            "schema": _RECORD,
            "example": {"utterances": [{"speaker": who, "text": text} for who, text in _SAID]},
        },
        "text/plain": {"schema": {"type": "string"}, "example": "\n".join(map(": ".join, _SAID))},
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": {
            "schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
        },
    },
}

_REFUSALS = {
    401: "The bearer token is missing or wrong.",
    403: "Without a token, another site's page or host name is refused.",
    408: "The body did not arrive in time.",
    413: "The body, or what it unpacks to, is too large.",
    422: "The input was refused, with the message that the command line gives.",
    502: "The model could not be used.",
    503: "The queue is full. Try again after `Retry-After` seconds.",
}


def refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    return {code: {"model": Refusal, "description": _REFUSALS[code]} for code in codes or _REFUSALS}
