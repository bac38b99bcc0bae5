"""The service's OpenAPI schema. It only describes records; `core.record` checks them."""

from collections.abc import Sequence
from dataclasses import replace
from types import GenericAlias
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from emoflow.core import schema
from emoflow.pipeline.options import READING_OPTIONS, SUMMARY_FORMATS, SUMMARY_OPTIONS, Option
from emoflow.pipeline.writers import ROWS, ROWS_DESCRIPTION, WRITERS

DEFAULT_NAME = "request"


class _UploadQuery(BaseModel):
    name: str = Field(
        DEFAULT_NAME, min_length=1, max_length=200, description="the `source`; it is never opened"
    )


def _query(name: str, formats: Sequence[str], about: str, options: Sequence[Option]) -> Any:
    fields: dict[str, Any] = {"format": (Literal[*formats], Field("json", description=about))}
    fields |= {option.name: _query_field(option) for option in options}
    return create_model(name, __base__=_UploadQuery, **fields)


def _query_field(option: Option) -> tuple[Any, Any]:
    if option.is_switch:
        return bool, Field(False, description=option.description)
    if option.is_repeatable:
        return list[str], Field([], description=option.description)
    annotation: Any = Literal[*option.choices] if option.choices else str
    if option.default is None:
        annotation = annotation | None
    return annotation, Field(option.default, description=option.description)


Query = _query(
    "Query",
    ["json", *WRITERS],
    "json has the records and warnings; the others are those of `analyze`",
    [Option("rows", "rows", "ROWS", ROWS_DESCRIPTION, ROWS), *READING_OPTIONS],
)
SummaryQuery = _query("SummaryQuery", SUMMARY_FORMATS, "as in `summarize`", SUMMARY_OPTIONS)


def _model(name: str, fields: Sequence[schema.Field], **always: Any) -> type[BaseModel]:
    """`always` gives the type of each field that the service never leaves out or null."""
    definitions: dict[str, Any] = {}
    for field in fields:
        annotation = field.type.annotation
        if field.name in always:
            annotation = always[field.name]
        elif field.nullable or not field.always_written:
            annotation = annotation | None
        default: Any = ... if field.always_written or field.name in always else None
        # Under an alias, because pydantic has an attribute named `schema`.
        info = Field(default, alias=field.name, description=field.description)
        definitions[f"{field.name}_"] = (annotation, info)
    return create_model(name, **definitions)


def _with_items(fields: Sequence[schema.Field], **items: Any) -> list[schema.Field]:
    """The same fields, but each one that `items` names becomes a list of that model."""
    return [
        replace(field, type=replace(field.type, annotation=GenericAlias(list, items[field.name])))
        if field.name in items
        else field
        for field in fields
    ]


Utterance = _model("Utterance", schema.UTTERANCE)
Triplet = _model("Triplet", schema.TRIPLET, cause_id=int)
_RECORD_FIELDS = _with_items(schema.RECORD, utterances=Utterance, triplets=Triplet)
Record = _model("Record", _RECORD_FIELDS, source=str, model=str)


class Answer(BaseModel):
    records: list[Record]  # type: ignore[valid-type]
    warnings: list[str]


class Health(BaseModel):
    status: Literal["ok"]
    model: str


class Refusal(BaseModel):
    detail: str


_FILE = {"type": "string", "format": "binary"}
_FORM = {"schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}}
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
_EXAMPLE_TURNS = [("Max", "Your visit was cancelled."), ("Zoe", "Again? I am sick of this!")]

BODY = {
    "required": True,
    "description": "A record, or a file in any input format. The content decides, not its type.",
    "content": {
        "application/json": {
            "schema": _RECORD,
            "example": {
                "utterances": [{"speaker": who, "text": text} for who, text in _EXAMPLE_TURNS]
            },
        },
        "text/plain": {
            "schema": {"type": "string"},
            "example": "\n".join(map(": ".join, _EXAMPLE_TURNS)),
        },
        "application/octet-stream": {"schema": _FILE},
        "multipart/form-data": _FORM,
    },
}

SUMMARY_BODY = {
    "required": True,
    "description": "Analysed records, as /v1/analyze gives them with format=jsonl.",
    "content": {
        "application/x-ndjson": {"schema": _FILE},
        "multipart/form-data": _FORM,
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
