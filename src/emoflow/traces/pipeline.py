"""Take one conversation through the teacher, the rules, the verifier and the refiner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import msgspec

from emoflow.chat.client import Client, UnusableError
from emoflow.chat.llm import Message, Request
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis
from emoflow.reasoner.answer import completion, parse_answer
from emoflow.reasoner.settings import Settings
from emoflow.traces import prompts, rules
from emoflow.traces.diagnostic import Diagnostic, read_diagnostic, schema
from emoflow.traces.history import PASSED, TEMPLATE, Event
from emoflow.traces.splicing import splice_corrections
from emoflow.traces.template import write_from_template

T = TypeVar("T")

_MAX_FAULTS_IN_PROMPT = 6
# A rewritten trace must differ from the earlier one. So it is sampled, and it gets attempt numbers
# that no retry of the earlier one has used, which keeps it from being found in the cache.
_REWRITE_TEMPERATURE = 0.7
_ATTEMPTS_PER_VERSION = 100


class Role(NamedTuple):
    name: str
    client: Client


class TraceResult(NamedTuple):
    reasoning: str | None
    """None if no trace passed. Then `problem` says why."""
    events: list[Event]
    problem: str = ""


class _StageError(Exception):
    pass


@dataclass(frozen=True)
class Pipeline:
    settings: Settings
    roles: dict[str, Role] = field(default_factory=dict)
    """The LLM for each stage.

    Without a teacher, the template writes the trace. Without a verifier, only the rules check it.
    """
    asked: list[tuple[Client, Request]] = field(default_factory=list, init=False)
    """The requests for one conversation. `make` works on a copy, which starts with none."""

    @property
    def made_by(self) -> dict[str, Any]:
        names = {stage: role.name for stage, role in self.roles.items()}
        prompt_settings = {"style": self.settings.style, "modalities": self.settings.modalities}
        return {"teacher": TEMPLATE} | names | prompt_settings

    def make(self, gold: Analysis, advice: str = "", times_sent_back: int = 0) -> TraceResult:
        """`times_sent_back` is how often a reviewer has sent this conversation's trace back."""
        events: list[Event] = []
        try:
            if "teacher" not in self.roles:
                return TraceResult(self._write_from_template(gold, events), events)
            return TraceResult(
                replace(self)._write_and_verify(gold, advice, times_sent_back, events), events
            )
        except _StageError as error:
            return TraceResult(None, events, str(error))

    def _write_and_verify(
        self, gold: Analysis, advice: str, times_sent_back: int, events: list[Event]
    ) -> str:
        """Return only a text that the verifier has passed, whoever wrote it last."""
        rounds = 1 + self.settings.retries
        rejection = None
        for version in range(times_sent_back * rounds, (times_sent_back + 1) * rounds):
            # If no turn was flagged, the refiner has nothing to rewrite, so the teacher is asked.
            if rejection is None or not rejection.flagged:
                advice = rejection.summary if rejection else advice
                reasoning = self._ask_teacher(gold, advice, version, events)
                rejection = self._ask_verifier(gold, reasoning, events)
            if rejection and rejection.flagged:
                reasoning = self._ask_refiner(gold, reasoning, rejection, events)
                rejection = self._ask_verifier(gold, reasoning, events)
            if rejection is None:
                return reasoning
        # Otherwise a later run would get the same rejected texts from the cache.
        for client, request in self.asked:
            client.forget(request)
        raise _StageError("verifier: it rejected every trace and every refinement")

    def _write_from_template(self, gold: Analysis, events: list[Event]) -> str:
        try:
            text = write_from_template(gold, self.settings.style, self.settings.modalities)
            reasoning = self._check_rules(text, gold)
        except UnusableError as fault:
            events.append({"stage": TEMPLATE, "outcome": "turned down", "faults": str(fault)})
            raise _StageError(f"{TEMPLATE}: {fault}") from None
        events.append({"stage": TEMPLATE, "outcome": PASSED})
        return reasoning

    def _ask_teacher(self, gold: Analysis, advice: str, version: int, events: list[Event]) -> str:
        return self._ask(
            "teacher",
            prompts.teacher(gold, self.settings.style, self.settings.modalities, advice),
            lambda text: self._check_rules(text, gold),
            events,
            temperature=_REWRITE_TEMPERATURE if version else 0.0,
            attempt=version * _ATTEMPTS_PER_VERSION,
        )

    def _ask_verifier(
        self, gold: Analysis, reasoning: str, events: list[Event]
    ) -> Diagnostic | None:
        """The diagnostic if the verifier rejects the trace, and otherwise None."""
        if "verifier" not in self.roles:
            return None
        diagnostic = self._ask(
            "verifier",
            prompts.verifier(gold, self.settings.modalities, completion(reasoning, links_of(gold))),
            lambda text: read_diagnostic(text, len(gold.utterances)),
            events,
            schema=schema(len(gold.utterances)) if self.settings.schema else None,
        )
        events[-1] |= {"outcome": diagnostic.verdict, "diagnostic": msgspec.to_builtins(diagnostic)}
        return diagnostic if diagnostic.verdict == "FAIL" else None

    def _ask_refiner(
        self, gold: Analysis, reasoning: str, diagnostic: Diagnostic, events: list[Event]
    ) -> str:
        def apply_corrections(reply: str) -> str:
            corrected = splice_corrections(reasoning, reply, diagnostic.flagged)
            return self._check_rules(completion(corrected, links_of(gold)), gold)

        text = completion(reasoning, links_of(gold))
        messages = prompts.refiner(gold, self.settings.modalities, text, diagnostic)
        return self._ask("refiner", messages, apply_corrections, events)

    def _check_rules(self, text: str, gold: Analysis) -> str:
        """Return the reasoning part of the text, or raise UnusableError if it breaks a rule."""
        if faults := rules.faults(text, gold, self.settings.style, self.settings.modalities):
            raise UnusableError("; ".join(faults[:_MAX_FAULTS_IN_PROMPT]))
        parsed = parse_answer(text)
        assert parsed is not None
        return parsed.reasoning

    def _ask(
        self,
        stage: str,
        messages: Sequence[Message],
        parse: Callable[[str], T],
        events: list[Event],
        **options: Any,
    ) -> T:
        """Ask the stage's LLM, and add an event to `events` for each attempt."""
        role = self.roles[stage]
        request = Request(messages=tuple(messages), max_tokens=self.settings.max_tokens, **options)
        self.asked.append((role.client, request))
        outcome = role.client.ask(request, parse)
        event = {"stage": stage, "model": role.name}
        events += (event | {"outcome": "turned down", "faults": fault} for fault in outcome.faults)
        if outcome.error:
            events.append(event | {"outcome": "no reply", "said": outcome.error.server_message})
            raise _StageError(f"{stage}: {outcome.error}")
        if outcome.value is None:
            raise _StageError(f"{stage}: {outcome.faults[-1]}; {outcome.advice}")
        events.append(event | {"outcome": PASSED})
        return outcome.value
