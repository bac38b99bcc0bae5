"""An LLM as an Analyzer."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from emoflow.chat.client import Client, Outcome, UnusableError
from emoflow.chat.llm import Request
from emoflow.chat.pool import in_order
from emoflow.core.analyzer import SpanFinder
from emoflow.core.conversation import Conversation
from emoflow.core.emotions import EMOTIONS, NEUTRAL
from emoflow.core.errors import short_repr
from emoflow.core.failure import Failure, Result, build_failure
from emoflow.core.gold_emotions import apply_given_labels
from emoflow.models.names import name_with_digest, with_precision, without_precision
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import Parsed, parse_answer
from emoflow.reasoner.merging import merged
from emoflow.reasoner.settings import Settings
from emoflow.reasoner.windows import Window, windows

log = logging.getLogger(__name__)


class _Asked(NamedTuple):
    conversation: Conversation
    window: Window
    outcome: Outcome[Parsed]


@dataclass(frozen=True)
class Reasoner:
    title: str
    weights: str
    """What tells this LLM from others. A server's URL does not, and stays out of the records."""
    client: Client
    settings: Settings
    span_finder: SpanFinder | None = None
    gold_emotions: bool = False
    """The LLM is told each utterance's label, which then stands whatever it answers."""
    precision: str | None = None
    """None for an LLM on a server, which does not say."""

    @property
    def name(self) -> str:
        s, finder = self.settings, self.span_finder and without_precision(self.span_finder.name)
        instructions = prompt.INSTRUCTIONS[s.style]
        name = name_with_digest(
            self.title, self.weights, instructions, s.modalities, s.window, finder
        )
        return with_precision(name, self.precision) if self.precision else name

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        s = self.settings
        jobs = ((c, window) for c in conversations for window in windows(c, s.modalities, s.window))
        try:
            with closing(in_order(self._ask, jobs, s.concurrency)) as asked:
                results = self._results(asked)
                yield from self.span_finder.with_spans(results) if self.span_finder else results
        finally:
            log.info("%s used %s", self.title, self.client.usage)

    def _ask(self, job: tuple[Conversation, Window]) -> _Asked:
        s, lines = self.settings, job[1].lines
        messages = prompt.messages(lines, s.style, s.modalities, self.gold_emotions)
        request = Request(messages=messages, max_tokens=s.max_tokens)
        return _Asked(*job, self.client.ask(request, lambda text: _usable(text, len(lines))))

    def _results(self, asked: Iterable[_Asked]) -> Iterator[Result]:
        parts: list[_Asked] = []
        for part in asked:
            parts.append(part)
            if part.window.is_last:
                yield self._result(parts)
                parts = []

    def _result(self, parts: Sequence[_Asked]) -> Result:
        answered = []
        for part in parts:
            if part.outcome.value is None:
                return self._failure(part.conversation, part.outcome)
            answered.append((part.window, part.outcome.value))
        replies = [reply for part in parts for reply in part.outcome.replies]
        analysis = merged(
            parts[0].conversation,
            answered,
            self.name,
            self.settings.style,
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            answer_tokens=sum(reply.answer_tokens for reply in replies),
        )
        return (
            apply_given_labels(parts[0].conversation, analysis) if self.gold_emotions else analysis
        )

    def _failure(self, conversation: Conversation, outcome: Outcome[Parsed]) -> Failure:
        if outcome.error:
            problem, said = str(outcome.error), outcome.error.said
        else:
            is_cut_off = outcome.replies[-1].is_cut_off
            advice = "raise --max-tokens" if is_cut_off else "raise --retries, or use another LLM"
            problem = f"no usable answer (tries: {len(outcome.faults)}): {outcome.faults[-1]}"
            problem, said = f"{problem}; {advice}", ""
        place = f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
        log.warning("%s was not analysed: %s", place, problem)
        reason = f"{problem}. It said: {said}" if said else problem
        return build_failure(conversation, self.name, reason)


def _usable(text: str, line_count: int) -> Parsed:
    parsed = parse_answer(text)
    if parsed is None:
        raise UnusableError("it did not end in a boxed list of triplets")
    felt = [link for link in parsed.links if link.emotion != NEUTRAL]
    # Dropping all of these would turn a wrong answer into "no emotions".
    if felt and not any(link.is_legal(line_count) for link in felt):
        raise UnusableError(
            f"no triplet had turns from 1 to {line_count} and one of {', '.join(EMOTIONS)}"
        )
    return parsed
