"""Ask an LLM until its answer is usable. Replies are cached and their tokens are counted."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from emoflow.chat.cache import ReplyCache
from emoflow.chat.llm import Llm, Reply, Request, RequestError
from emoflow.chat.pool import check_not_stopped

T = TypeVar("T")

# At temperature 0, a model that is asked again usually repeats its mistake.
_RETRY_TEMPERATURE = 0.7


class UnusableError(Exception):
    """Says what is wrong with an answer.

    The message becomes part of the next prompt, so changing it also changes the cache key.
    """


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None
    """None if no answer was usable."""
    faults: tuple[str, ...]
    """Why each rejected answer was rejected, in order."""
    replies: tuple[Reply, ...]
    error: RequestError | None = None
    """Set if the last request got no reply."""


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
        self._usage_lock = threading.Lock()

    def ask(self, request: Request, parse: Callable[[str], T]) -> Outcome[T]:
        """Return the first answer that is complete and that `parse` accepts.

        `parse` rejects an answer by raising UnusableError. Rejected answers are cached too, so
        running the same command again repeats the same attempts at no cost.
        """
        faults: list[str] = []
        replies: list[Reply] = []
        for _ in range(1 + self.retries):
            try:
                replies.append(self._reply(_retry_request(request, faults) if faults else request))
                if replies[-1].is_cut_off:
                    raise UnusableError("it was cut off before its end")
                return Outcome(parse(replies[-1].text), tuple(faults), tuple(replies))
            except UnusableError as fault:
                faults.append(str(fault))
            except RequestError as error:
                return Outcome(None, tuple(faults), tuple(replies), error)
        return Outcome(None, tuple(faults), tuple(replies))

    def _reply(self, request: Request) -> Reply:
        check_not_stopped()
        if self._cache:
            reply, was_cached = self._cache.get_or_request(self.llm, request)
        else:
            reply, was_cached = self.llm.complete(request), False
        with self._usage_lock:
            if was_cached:
                self.usage.cached += 1
            else:
                self.usage.requests += 1
                self.usage.prompt_tokens += reply.prompt_tokens
                self.usage.answer_tokens += reply.answer_tokens
        return reply


def _retry_request(request: Request, faults: list[str]) -> Request:
    *earlier, last = request.messages
    note = (
        f"\n\n(An earlier answer could not be used: {faults[-1]}. Keep to the form, and be brief.)"
    )
    content = last["content"]
    if isinstance(content, str):
        content += note
    else:
        content = [*content, {"type": "text", "text": note}]
    return replace(
        request,
        messages=(*earlier, {**last, "content": content}),
        temperature=max(request.temperature, _RETRY_TEMPERATURE),
        attempt=request.attempt + len(faults),
    )
