"""An Analyzer that gets its labels from an LLM."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

from emoflow.cancellation import raise_if_cancelled
from emoflow.chat.client import Client, Outcome
from emoflow.chat.llm import Request
from emoflow.chat.pool import map_in_order
from emoflow.core.analyzer import SpanFinder
from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_repr
from emoflow.core.failure import Failure, Result, build_failure
from emoflow.core.gold_emotions import apply_given_labels
from emoflow.models.names import name_with_digest, with_precision, without_precision
from emoflow.reasoner import prompt
from emoflow.reasoner.forms import FORMS
from emoflow.reasoner.settings import Settings
from emoflow.reasoner.windows import Window, windows

log = logging.getLogger(__name__)


class _WindowOutcome(NamedTuple):
    conversation: Conversation
    window: Window
    outcome: Outcome[Any]


@dataclass(frozen=True)
class Reasoner:
    title: str
    weights: str
    """Identifies the LLM. A server's URL is not used for this, so it stays out of the records."""
    client: Client
    settings: Settings
    span_finder: SpanFinder | None = None
    gold_emotions: bool = False
    """Tell the LLM each utterance's emotion, and keep those emotions whatever it answers."""
    precision: str | None = None
    """None for an LLM on a server, because servers do not report it."""

    @property
    def name(self) -> str:
        settings = self.settings
        finder = self.span_finder and without_precision(self.span_finder.name)
        instructions = prompt.INSTRUCTIONS[settings.style]
        name = name_with_digest(
            self.title, self.weights, instructions, settings.modalities, settings.window, finder
        )
        return with_precision(name, self.precision) if self.precision else name

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        settings = self.settings
        jobs = (
            (c, window)
            for c in conversations
            for window in windows(c, settings.modalities, settings.window)
        )
        try:
            with closing(map_in_order(self._ask, jobs, settings.concurrency)) as outcomes:
                results = self._results(outcomes)
                yield from self.span_finder.with_spans(results) if self.span_finder else results
        finally:
            log.info("%s used %s", self.title, self.client.usage)

    def _ask(self, job: tuple[Conversation, Window]) -> _WindowOutcome:
        conversation, window = job
        settings, lines = self.settings, window.lines
        messages = prompt.messages(lines, settings.style, settings.modalities, self.gold_emotions)
        form = FORMS[settings.style]
        schema = form.schema(len(lines)) if form.schema and settings.schema else None
        request = Request(messages=messages, max_tokens=settings.max_tokens, schema=schema)
        outcome = self.client.ask(request, lambda text: form.parse(text, len(lines)))
        return _WindowOutcome(conversation, window, outcome)

    def _results(self, outcomes: Iterable[_WindowOutcome]) -> Iterator[Result]:
        parts: list[_WindowOutcome] = []
        for part in outcomes:
            raise_if_cancelled()
            parts.append(part)
            if part.window.is_last:
                yield self._result(parts)
                parts = []

    def _result(self, parts: Sequence[_WindowOutcome]) -> Result:
        answers = []
        for part in parts:
            if part.outcome.value is None:
                return self._failure(part.conversation, part.outcome)
            answers.append((part.window, part.outcome.value))
        replies = [reply for part in parts for reply in part.outcome.replies]
        analysis = FORMS[self.settings.style].merge(
            parts[0].conversation,
            answers,
            self.name,
            self.settings.style,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            answer_tokens=sum(reply.answer_tokens for reply in replies),
        )
        return (
            apply_given_labels(parts[0].conversation, analysis) if self.gold_emotions else analysis
        )

    def _failure(self, conversation: Conversation, outcome: Outcome[Any]) -> Failure:
        problem, server_message = outcome.problem, outcome.error and outcome.error.server_message
        place = f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
        log.warning("%s was not analysed: %s", place, problem)
        reason = f"{problem}. The server said: {server_message}" if server_message else problem
        return build_failure(conversation, self.name, reason)
