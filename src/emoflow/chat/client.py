"""Ask an LLM until its answer is usable. Usable answers are cached, and tokens counted."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from msgspec.structs import replace

from emoflow.chat.cache import ReplyCache, SavedReply
from emoflow.chat.llm import Llm, Reply, Request, RequestError, with_text_added
from emoflow.chat.pool import check_not_stopped

T = TypeVar("T")

# At temperature 0, a model that is asked again usually repeats its mistake.
_RETRY_TEMPERATURE = 0.7


class UnusableError(Exception):
    """Says what is wrong with an answer. The message becomes part of the next prompt."""


@dataclass(frozen=True)
class Outcome(Generic[T]):
    value: T | None
    """None if no answer was usable."""
    faults: tuple[str, ...]
    """Why each rejected answer was rejected, in order."""
    replies: tuple[Reply, ...]
    error: RequestError | None = None
    """Set if the last request got no reply."""

    @property
    def problem(self) -> str:
        """Why there is no value, and what to do about it."""
        if self.error:
            return str(self.error)
        return f"no usable answer (tries: {len(self.faults)}): {self.faults[-1]}; {self.advice}"

    @property
    def advice(self) -> str:
        """What to do if every answer was rejected."""
        is_cut_off = self.replies[-1].is_cut_off
        return "raise --max-tokens" if is_cut_off else "raise --retries, or use another LLM"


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

        `parse` rejects an answer by raising UnusableError. Only the accepted answer is cached.
        """
        if self._cache is None:
            return self._ask_llm(request, parse)
        with self._cache.entry(self.llm, request) as entry:
            # Version 0.1.0 also saved unusable answers, so a saved answer is checked again.
            if saved := entry.read():
                with suppress(UnusableError):
                    outcome = Outcome(_parse_reply(saved, parse), saved.faults, (saved,))
                    with self._usage_lock:
                        self.usage.cached += 1
                    return outcome
            entry.check_writable()
            outcome = self._ask_llm(request, parse)
            if outcome.value is not None:
                entry.write(SavedReply.of(outcome.replies, outcome.faults))
            return outcome

    def forget(self, request: Request) -> None:
        """Remove an answer from the cache, because a later step found it unusable."""
        if self._cache:
            with self._cache.entry(self.llm, request) as entry:
                entry.path.unlink(missing_ok=True)

    def _ask_llm(self, request: Request, parse: Callable[[str], T]) -> Outcome[T]:
        faults: list[str] = []
        replies: list[Reply] = []
        for _ in range(1 + self.retries):
            try:
                replies.append(self._reply(_retry_request(request, faults) if faults else request))
                return Outcome(_parse_reply(replies[-1], parse), tuple(faults), tuple(replies))
            except UnusableError as fault:
                faults.append(str(fault))
            except RequestError as error:
                return Outcome(None, tuple(faults), tuple(replies), error)
        return Outcome(None, tuple(faults), tuple(replies))

    def _reply(self, request: Request) -> Reply:
        check_not_stopped()
        reply = self.llm.complete(request)
        with self._usage_lock:
            self.usage.requests += 1
            self.usage.prompt_tokens += reply.prompt_tokens
            self.usage.answer_tokens += reply.answer_tokens
        return reply


def _parse_reply(reply: Reply, parse: Callable[[str], T]) -> T:
    if reply.is_cut_off:
        raise UnusableError("it was cut off before its end")
    return parse(reply.text)


def _retry_request(request: Request, faults: list[str]) -> Request:
    note = (
        f"\n\n(An earlier answer could not be used: {faults[-1]}. Keep to the form, and be brief.)"
    )
    return replace(
        with_text_added(request, note),
        temperature=max(request.temperature, _RETRY_TEMPERATURE),
        attempt=request.attempt + len(faults),
    )
