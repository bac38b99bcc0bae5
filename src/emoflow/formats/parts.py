"""Messages that are a list of parts, as in OpenAI's and Gemini's APIs, OpenTelemetry and AI SDK."""

from collections.abc import Iterable
from typing import Any, TypeGuard

_REASONING_TYPES = ("reasoning", "reasoning_text", "summary_text", "thinking")
# Gemini's parts have no type. Each has one key for its content, and it can have these too.
_THOUGHT_KEYS = frozenset({"thought", "thoughtSignature", "thought_signature"})


def are_parts(value: Any) -> TypeGuard[list[Any]]:
    """Whether the value is the parts of one message. A list of messages would name authors too."""
    if not isinstance(value, list) or not value:
        return False
    return all(
        isinstance(part, dict) and ("type" in part or len(part.keys() - _THOUGHT_KEYS) == 1)
        for part in value
    )


def text_of_parts(parts: Iterable[Any]) -> str:
    """The words that the reader of the chat saw. Reasoning, tool calls and files are left out."""
    return "\n".join(text for text in map(_text_of_part, parts) if text and isinstance(text, str))


def _text_of_part(part: Any) -> Any:
    match part:
        case {"thought": True}:
            return None
        case {"type": kind} if kind in _REASONING_TYPES:
            return None
        case (
            {"text": str(text) | {"value": text}}
            | {"type": "text", "content": text}
            | {"type": "refusal", "refusal": text}
        ):
            return text
    return part
