"""A reasoner's account of its labels, as a record's `trace` holds it. See docs/records.md."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from emoflow.core.errors import InputError
from emoflow.core.fields import expect, optional, required

VERSION = 1
SHIFT, MAINTENANCE = "SHIFT", "MAINTENANCE"


@dataclass(frozen=True, slots=True)
class Appraisal:
    """What the reasoner made of one utterance."""

    id: int
    text: str
    emotion: str | None = None
    change: str | None = None
    """SHIFT or MAINTENANCE."""


@dataclass(frozen=True, slots=True)
class Attribution:
    emotion_id: int
    cause_id: int
    reason: str


@dataclass(frozen=True, slots=True)
class Trace:
    style: str
    text: str
    """The whole answer, which is what a model is trained to write. The rest is parsed from it."""
    macro: str = ""
    turns: tuple[Appraisal, ...] = ()
    causes: tuple[Attribution, ...] = ()

    def to_record(self) -> dict[str, Any]:
        lists = {key: list(map(asdict, getattr(self, key))) for key in ("turns", "causes")}
        return {"version": VERSION, **asdict(self), **lists}

    @classmethod
    def of(cls, value: Any) -> "Trace | None":
        """None where a record's `trace` is absent or has a form of someone else's."""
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
    """Why each cause had its effect, by (emotion id, cause id), where a record's trace says so."""
    found = Trace.of(trace)
    return {(c.emotion_id, c.cause_id): c.reason for c in found.causes if c.reason} if found else {}


def _objects(fields: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    return [expect(item, dict, key) for item in optional(fields, key, list) or ()]


def _appraisal(fields: Mapping[str, Any]) -> Appraisal:
    labels = (optional(fields, key, str) for key in ("emotion", "change"))
    return Appraisal(required(fields, "id", int), required(fields, "text", str), *labels)


def _attribution(fields: Mapping[str, Any]) -> Attribution:
    ids = [required(fields, key, int) for key in ("emotion_id", "cause_id")]
    return Attribution(ids[0], ids[1], required(fields, "reason", str))
