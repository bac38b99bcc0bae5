"""The request, the reply and the interface that local and remote LLMs share."""

from collections.abc import Mapping
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from emoflow.core.errors import EmoflowError

Message = Mapping[str, Any]


class Request(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One request to an LLM. Its JSON form is the cache key.

    Default values are left out of the JSON, so adding a field does not invalidate the cache.
    """

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    attempt: int = 0
    """Gives a rewrite its own cache key, and is the random seed of a local model."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the answer, built with `schemas.py`. A server may ignore it."""


def with_text_added(request: Request, text: str) -> Request:
    """A copy whose last message ends in `text`."""
    *earlier, last = request.messages
    content = last["content"]
    if isinstance(content, str):
        content += text
    else:
        content = [*content, {"type": "text", "text": text}]
    return replace(request, messages=(*earlier, {**last, "content": content}))


class Reply(msgspec.Struct, frozen=True):
    text: str
    is_cut_off: bool
    prompt_tokens: int
    answer_tokens: int


class RequestError(EmoflowError):
    """One request got no reply, but others may succeed.

    The message holds no text from the server or the conversation, so it is safe to log.
    """

    def __init__(self, problem: str, server_message: str = "") -> None:
        super().__init__(problem)
        self.server_message = server_message
        """The server's error text. It may quote the conversation, so do not log it."""


class Llm(Protocol):
    @property
    def identity(self) -> str:
        """Identifies the model in cache keys. It must not contain an API key."""

    def complete(self, request: Request) -> Reply:
        """Raises RequestError if this request failed, or ModelError if every request would fail."""
