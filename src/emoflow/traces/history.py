"""How a record stores a generated trace: its text, the models that made it, and its history."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.trace import Trace
from emoflow.reasoner.answer import completion
from emoflow.reasoner.trace import parse_trace

TEMPLATE = "template"
PASSED = "passed the rules"

Event = dict[str, Any]
"""Every event has an `outcome` and a `stage`: template, teacher, verifier, refiner or review."""


def has_generated_trace(conversation: Conversation) -> bool:
    """Whether the trace was written by `emoflow traces`, and not by an LLM during `analyze`."""
    trace = conversation.trace
    return (
        isinstance(conversation, Analysis)
        and Trace.of(trace) is not None
        and isinstance(trace.get("made_by"), dict)
        and isinstance(trace.get("history"), list)
        and all(isinstance(event, dict) for event in trace["history"])
    )


def with_trace(
    gold: Analysis, reasoning: str, made_by: Mapping[str, Any], history: Sequence[Event]
) -> Analysis:
    text = completion(reasoning, links_of(gold))
    notes = {
        "templated": made_by["teacher"] == TEMPLATE,
        "made_by": dict(made_by),
        "history": list(history),
    }
    return replace(gold, trace=parse_trace(reasoning, made_by["style"], text).to_record() | notes)


def was_refined(history: Sequence[Event]) -> bool:
    """Whether the refiner wrote the current text. Refinements of earlier texts do not count."""
    writers = [e.get("stage") for e in history if e.get("outcome") == PASSED]
    return writers[-1:] == ["refiner"]
