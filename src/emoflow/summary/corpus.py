"""One pass over the results, which keeps what a summary counts and shelves the rest."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.core.emotions import NEGATIVE, NEUTRAL
from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.core.flow import Transition
from emoflow.core.spans import Span, blank_out
from emoflow.formats.messages import role_of, speaker_name
from emoflow.formats.tables.columns import column_key
from emoflow.scratch import DiskList
from emoflow.summary import phrases

_RECOVERED = (NEUTRAL, "joy")


class Mention(NamedTuple):
    """Words in one turn, and the emotion of the turn that they led to."""

    conversation: int
    turn: int
    span: Span
    felt: int
    emotion: str
    phrase: str | None

    @property
    def is_recovery(self) -> bool:
        return self.emotion in _RECOVERED


@dataclass(frozen=True)
class Scope:
    """Whose emotions count, and which column compares conversations."""

    roles: Collection[str] = ()
    speakers: Collection[str] = ()
    by: str | None = None

    def counts(self, turn: Utterance) -> bool:
        return (not self.roles or role_of(turn.role) in map(role_of, self.roles)) and (
            not self.speakers or _folded(turn.speaker) in map(_folded, self.speakers)
        )

    def group_of(self, analysis: Analysis) -> str | None:
        """A table's other columns lie with its messages, where the first that is filled counts."""
        wanted = column_key(self.by).removeprefix("meta") if "." in (self.by or "") else None
        for meta in (analysis.meta, *(turn.meta for turn in analysis.utterances)):
            for name, value in meta.items():
                if column_key(name) in (column_key(self.by), wanted) and value not in (None, ""):
                    return " ".join(
                        (value if isinstance(value, str) else json.dumps(value)).split()
                    )
        return None


@dataclass
class Corpus:
    scope: Scope
    analyses: DiskList[Analysis] = field(default_factory=DiskList)
    failures: int = 0
    stamps: list[str | None] = field(default_factory=list)
    """When each conversation began."""
    groups: list[str | None] = field(default_factory=list)
    felt: list[frozenset[str]] = field(default_factory=list)
    """The emotions of each conversation."""
    causes: list[Mention] = field(default_factory=list)
    replies: list[Mention] = field(default_factory=list)
    """The last thing that another said between a negative turn and its speaker's next."""
    shifts: Counter[tuple[str, str]] = field(default_factory=Counter)
    turns: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By party, which is ("role", its name) or ("speaker", their name)."""
    effects: defaultdict[tuple[str, str], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    """How many turns of others each party's turns moved, by emotion."""
    models: set[str] = field(default_factory=set)
    _columns: dict[str, None] = field(default_factory=dict)
    _has_counted: bool = False

    def add(self, found: Conversation) -> None:
        if found.error is not None:
            self.failures += 1
            return
        if not isinstance(found, Analysis):
            raise InputError(
                f"{found.source} has not been analysed; run `emoflow analyze -o results.jsonl`"
                " on it, and summarize that"
            )
        number, emotions, flow = len(self.analyses), found.emotions, found.flow
        self.analyses.append(found)
        counted = {turn.id for turn in found.utterances if self.scope.counts(turn)}
        self._has_counted |= bool(counted)
        self.models.update(filter(None, [found.model]))
        self.stamps.append(next((u.sent_at for u in found.utterances if u.sent_at), None))
        self.groups.append(self.scope.group_of(found) if self.scope.by else None)
        self._columns |= dict.fromkeys([*found.meta, *found.utterances[0].meta])
        self.felt.append(frozenset(emotions[id - 1] for id in counted) - {NEUTRAL})
        self.turns.update(party for turn in found.utterances for party in _parties(turn))
        self.shifts.update(
            (s.from_emotion, s.to_emotion) for s in flow.shifts if s.to_id in counted
        )
        self._add_causes(found, number, counted)
        steps = [step for step in (*flow.shifts, *flow.stable) if step.to_id in counted]
        self.replies += _replies(found, number, steps)

    def _add_causes(self, analysis: Analysis, number: int, counted: set[int]) -> None:
        names, moved = phrases.name_words(analysis.speakers), set()
        for triplet in analysis.triplets:
            if triplet.cause_id is None or triplet.emotion_id not in counted:
                continue
            cause, felt = map(analysis.utterance, (triplet.cause_id, triplet.emotion_id))
            span = triplet.span or _read_part(cause)
            phrase = phrases.phrase(read_words(cause, span), names)
            self.causes.append(Mention(number, cause.id, span, felt.id, triplet.emotion, phrase))
            if (cause.speaker, cause.role) != (felt.speaker, felt.role):
                moved |= {(party, felt.id, triplet.emotion) for party in _parties(cause)}
        for party, _, emotion in moved:
            self.effects[party][emotion] += 1

    def check(self) -> None:
        """An empty summary that comes of a misspelt name would read as good news."""
        if not self.analyses:
            raise InputError("no conversation in it was analysed; run `emoflow analyze` again")
        if not self._has_counted:
            known = {
                kind: short_list([short_repr(name) for own, name in self.turns if own == kind], 10)
                or "none"
                for kind in ("role", "speaker")
            }
            raise InputError(
                f"no turn has that role or speaker; the roles are {known['role']}, and the speakers"
                f" {known['speaker']}. `analyze --speaker-role` gives roles"
            )
        if self.scope.by and not any(self.groups):
            columns = short_list([short_repr(name) for name in self._columns], 20) or "none"
            raise InputError(
                f"no conversation has {short_repr(self.scope.by)}; the columns are {columns}"
            )


def _replies(analysis: Analysis, number: int, steps: list[Transition]) -> Iterator[Mention]:
    names = phrases.name_words(analysis.speakers)
    for step in steps:
        if step.from_emotion in NEGATIVE and step.to_id > step.from_id + 1:
            reply = analysis.utterance(step.to_id - 1)
            span = _read_part(reply)
            words = read_words(reply, span)
            # A bare apology names no cause, but is a kind of reply.
            phrase = phrases.phrase(words, names) or phrases.plain(words) or None
            yield Mention(number, reply.id, span, step.to_id, step.to_emotion, phrase)


def _read_part(turn: Utterance) -> Span:
    text = blank_out(turn.text, turn.skip)
    end = len(text.rstrip())
    return Span(min(len(text) - len(text.lstrip()), end), end)


def read_words(turn: Utterance, span: Span) -> str:
    """The span's text, with spaces over what no model reads."""
    return span.of(blank_out(turn.text, turn.skip))


def _parties(turn: Utterance) -> list[tuple[str, str]]:
    both = (("role", role_of(turn.role)), ("speaker", turn.speaker))
    return [(kind, name) for kind, name in both if name]


def _folded(name: str | None) -> str:
    return (speaker_name(name) or "").casefold()
