"""An LLM's reasoning for its labels, as stored in a record's `trace`. See docs/records.md."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from emoflow.core.errors import InputError
from emoflow.core.fields import expect, optional, required

VERSION = 1
SHIFT, MAINTENANCE = "SHIFT", "MAINTENANCE"


@dataclass(frozen=True, slots=True)
class Appraisal:
    """The LLM's reasoning about one utterance."""

    id: int
    text: str
    emotion: str | None = None
    change: str | None = None
    """SHIFT or MAINTENANCE."""


@dataclass(frozen=True, slots=True)
class Attribution:
    """The LLM's reason why one utterance caused the emotion in another."""

    emotion_id: int
    cause_id: int
    reason: str


@dataclass(frozen=True, slots=True)
class Trace:
    style: str
    text: str
    """The whole answer, which a model is trained to write. The fields below are parsed from it."""
    macro: str = ""
    turns: tuple[Appraisal, ...] = ()
    causes: tuple[Attribution, ...] = ()

    def to_record(self) -> dict[str, Any]:
        lists = {key: list(map(asdict, getattr(self, key))) for key in ("turns", "causes")}
        return {"version": VERSION, **asdict(self), **lists}

    @classmethod
    def of(cls, value: Any) -> "Trace | None":
        """Parse a record's `trace`. None if it is absent or is not in emoflow's form."""
        if not isinstance(value, Mapping) or value.get("version") != VERSION:
            return None
        try:
            return cls(
                required(value, "style", str),
                required(value, "text", str),
                optional(value, "macro", str) or "",
                tuple(map(_appraisal, _objects(value, "turns"))),
                tuple(map(_attribution, _objects(value, "causes"))),
            )
        except InputError:
            return None


def reasons(trace: Any) -> dict[tuple[int, int | None], str]:
    """The reason that a record's trace gives for each (emotion id, cause id)."""
    parsed = Trace.of(trace)
    if parsed is None:
        return {}
    return {(c.emotion_id, c.cause_id): c.reason for c in parsed.causes if c.reason}


def _objects(fields: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    return [expect(item, dict, key) for item in optional(fields, key, list) or ()]


def _appraisal(fields: Mapping[str, Any]) -> Appraisal:
    return Appraisal(
        id=required(fields, "id", int),
        text=required(fields, "text", str),
        emotion=optional(fields, "emotion", str),
        change=optional(fields, "change", str),
    )


def _attribution(fields: Mapping[str, Any]) -> Attribution:
    return Attribution(
        emotion_id=required(fields, "emotion_id", int),
        cause_id=required(fields, "cause_id", int),
        reason=required(fields, "reason", str),
    )
