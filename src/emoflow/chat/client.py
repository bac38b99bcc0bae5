"""Asking until an answer can be used, through the cache, with a count of the tokens."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from emoflow.chat.cache import ReplyCache
from emoflow.chat.llm import Llm, Reply, Request, RequestError
from emoflow.chat.pool import check_not_stopped

T = TypeVar("T")

# Asked again at temperature 0, a model would mostly repeat its fault.
_RETRY_TEMPERATURE = 0.7


class UnusableError(Exception):
    """What is wrong with an answer. The model is told so when it is asked again."""


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None
    """None where no attempt could be used."""
    faults: tuple[str, ...]
    """Of each answer that was turned down, in order."""
    replies: tuple[Reply, ...]
    error: RequestError | None = None
    """Set where the last request got no reply at all."""


@dataclass
class Usage:
    requests: int = 0
    prompt_tokens: int = 0
    answer_tokens: int = 0
    cached: int = 0

    def __str__(self) -> str:
        return (
            f"{self.prompt_tokens:,} prompt and {self.answer_tokens:,} answer tokens;"
            f" requests: {self.requests:,}; answers from the cache: {self.cached:,}"
        )


class Client:
    """Safe to share between threads."""

    def __init__(self, llm: Llm, *, retries: int, cache: bool = True) -> None:
        self.llm, self.retries = llm, retries
        self.usage = Usage()
        self._cache = ReplyCache() if cache else None
        self._counting = threading.Lock()

    def ask(self, request: Request, read: Callable[[str], T]) -> Outcome[T]:
        """The first answer that is whole, and that `read` takes without an UnusableError.

        Answers that were turned down are cached too, so a rerun walks the same path for free.
        """
        faults: list[str] = []
        replies: list[Reply] = []
        for _ in range(1 + self.retries):
            try:
                replies.append(self._reply(_repeated(request, faults) if faults else request))
                if replies[-1].is_cut_off:
                    raise UnusableError("it was cut off before its end")
                return Outcome(read(replies[-1].text), tuple(faults), tuple(replies))
            except UnusableError as fault:
                faults.append(str(fault))
            except RequestError as error:
                return Outcome(None, tuple(faults), tuple(replies), error)
        return Outcome(None, tuple(faults), tuple(replies))

    def _reply(self, request: Request) -> Reply:
        check_not_stopped()
        if self._cache:
            reply, was_cached = self._cache.reply(self.llm, request)
        else:
            reply, was_cached = self.llm.complete(request), False
        with self._counting:
            if was_cached:
                self.usage.cached += 1
            else:
                self.usage.requests += 1
                self.usage.prompt_tokens += reply.prompt_tokens
                self.usage.answer_tokens += reply.answer_tokens
        return reply


def _repeated(request: Request, faults: list[str]) -> Request:
    *earlier, last = request.messages
    note = (
        f"\n\n(An earlier answer could not be used: {faults[-1]}. Keep to the form, and be brief.)"
    )
    given = last["content"]
    content = given + note if isinstance(given, str) else [*given, {"type": "text", "text": note}]
    return replace(
        request,
        messages=(*earlier, {**last, "content": content}),
        temperature=max(request.temperature, _RETRY_TEMPERATURE),
        attempt=request.attempt + len(faults),
    )
