"""JSON schemas for answers, in the small subset that OpenAI, vLLM, llama.cpp and Ollama all take.

The root is an object, every key is required, no other key is allowed, and there are no references.
"""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
BOOLEAN: Schema = {"type": "boolean"}


def object_of(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(item: Schema, at_most: int) -> Schema:
    """Without a limit, a small model often repeats items until it is cut off."""
    return {"type": "array", "items": item, "maxItems": at_most}


def one_of(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}


def number_up_to(last: int) -> Schema:
    return {"type": "integer", "minimum": 1, "maximum": last}
