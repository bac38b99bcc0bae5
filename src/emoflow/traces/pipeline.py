"""One conversation's way through the teacher, the rules, the verifier and the refiner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
from emoflow.traces.splicing import spliced
from emoflow.traces.template import templated

T = TypeVar("T")

_FAULTS_TOLD = 6
# A trace that is written again must not be the cached one, nor the likeliest one.
_AGAIN_TEMPERATURE, _ATTEMPTS_APART = 0.7, 100


class Role(NamedTuple):
    name: str
    client: Client


class Made(NamedTuple):
    reasoning: str | None
    """None where no trace passed."""
    events: list[Event]
    problem: str = ""


class _StageError(Exception):
    pass


@dataclass(frozen=True)
class Pipeline:
    settings: Settings
    roles: dict[str, Role] = field(default_factory=dict)
    """By stage. With no teacher the template writes; with no verifier the rules alone decide."""

    @property
    def made_by(self) -> dict[str, Any]:
        names = {stage: role.name for stage, role in self.roles.items()}
        asked = {"style": self.settings.style, "modalities": self.settings.modalities}
        return {"teacher": TEMPLATE} | names | asked

    def make(self, gold: Analysis, advice: str = "", turned_down: int = 0) -> Made:
        """`turned_down` counts the traces of this conversation that a reviewer has sent back."""
        events: list[Event] = []
        try:
            if "teacher" not in self.roles:
                return Made(self._templated(gold, events), events)
            rounds = 1 + self.settings.retries
            for version in range(turned_down * rounds, (turned_down + 1) * rounds):
                reasoning = self._written(gold, advice, version, events)
                found = self._verified(gold, reasoning, events)
                if found is None or found.verdict == "PASS":
                    return Made(reasoning, events)
                if found.flagged:
                    return Made(self._refined(gold, reasoning, found, events), events)
                # The fault is in no turn, so there is nothing that a refiner may touch.
                advice = found.summary
            raise _StageError("verifier: it failed every trace as a whole")
        except _StageError as error:
            return Made(None, events, str(error))

    def _templated(self, gold: Analysis, events: list[Event]) -> str:
        try:
            text = templated(gold, self.settings.style, self.settings.modalities)
            reasoning = self._checked(text, gold)
        except UnusableError as fault:
            events.append({"stage": TEMPLATE, "outcome": "turned down", "faults": str(fault)})
            raise _StageError(f"{TEMPLATE}: {fault}") from None
        events.append({"stage": TEMPLATE, "outcome": PASSED})
        return reasoning

    def _written(self, gold: Analysis, advice: str, version: int, events: list[Event]) -> str:
        return self._ask(
            "teacher",
            prompts.teacher(gold, self.settings.style, self.settings.modalities, advice),
            lambda text: self._checked(text, gold),
            events,
            temperature=_AGAIN_TEMPERATURE if version else 0.0,
            attempt=version * _ATTEMPTS_APART,
        )

    def _verified(self, gold: Analysis, reasoning: str, events: list[Event]) -> Diagnostic | None:
        if "verifier" not in self.roles:
            return None
        found = self._ask(
            "verifier",
            prompts.verifier(gold, self.settings.modalities, completion(reasoning, links_of(gold))),
            lambda text: read_diagnostic(text, len(gold.utterances)),
            events,
            schema=schema(),
        )
        events[-1] |= {"outcome": found.verdict, "diagnostic": msgspec.to_builtins(found)}
        return found

    def _refined(
        self, gold: Analysis, reasoning: str, found: Diagnostic, events: list[Event]
    ) -> str:
        def mended(reply: str) -> str:
            text = completion(spliced(reasoning, reply, found.flagged), links_of(gold))
            return self._checked(text, gold)

        text = completion(reasoning, links_of(gold))
        messages = prompts.refiner(gold, self.settings.modalities, text, found)
        return self._ask("refiner", messages, mended, events)

    def _checked(self, text: str, gold: Analysis) -> str:
        """The reasoning of a text that passes the rules."""
        if faults := rules.faults(text, gold, self.settings.style, self.settings.modalities):
            raise UnusableError("; ".join(faults[:_FAULTS_TOLD]))
        parsed = parse_answer(text)
        assert parsed is not None
        return parsed.reasoning

    def _ask(
        self,
        stage: str,
        messages: Sequence[Message],
        read: Callable[[str], T],
        events: list[Event],
        **options: Any,
    ) -> T:
        """Each attempt becomes an event."""
        role = self.roles[stage]
        request = Request(messages=tuple(messages), max_tokens=self.settings.max_tokens, **options)
        outcome = role.client.ask(request, read)
        by = {"stage": stage, "model": role.name}
        events += (by | {"outcome": "turned down", "faults": fault} for fault in outcome.faults)
        if outcome.error:
            events.append(by | {"outcome": "no reply", "said": outcome.error.said})
            raise _StageError(f"{stage}: {outcome.error}")
        if outcome.value is None:
            raise _StageError(f"{stage}: {outcome.faults[-1]}")
        events.append(by | {"outcome": PASSED})
        return outcome.value
