"""What is asked of an LLM, wherever it runs."""

from collections.abc import Mapping
from typing import Any, Protocol

import msgspec

from emoflow.core.errors import EmoflowError

Message = Mapping[str, Any]


class Request(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Its JSON form keys the cache. Defaults are left out, so a new field loses no answer."""

    messages: tuple[Message, ...]
    max_tokens: int
    temperature: float = 0.0
    attempt: int = 0
    """Tells a repeat from the request that it repeats, and seeds a local model."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the answer. A server may ignore it."""


class Reply(msgspec.Struct, frozen=True):
    text: str
    is_cut_off: bool
    prompt_tokens: int
    answer_tokens: int


class RequestError(EmoflowError):
    """One request got no reply; others may. The message is ours, and safe to log."""

    def __init__(self, problem: str, said: str = "") -> None:
        super().__init__(problem)
        self.said = said
        """The server's own words, which may quote the conversation."""


class Llm(Protocol):
    @property
    def identity(self) -> str:
        """Equal only where the same model answers. It holds no key."""

    def complete(self, request: Request) -> Reply:
        """Raises RequestError, or ModelError where no other request would fare better."""
