"""One pass over the results. It keeps the counts in memory and the conversations on disk."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from emoflow.core import triage
from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEGATIVE, NEUTRAL
from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.core.flow import Transition
from emoflow.core.recovery import shows_recovery
from emoflow.core.spans import Span, blank_out
from emoflow.formats.messages import role_of, speaker_name
from emoflow.formats.tables.columns import column_key
from emoflow.scratch import DiskList
from emoflow.summary import phrases

_CONTEXT_CHARS = 100


class Mention(NamedTuple):
    """Some words of one turn, and the turn that they led to. A cause or a reply."""

    conversation: int
    """The conversation's position in the corpus."""
    cause_id: int
    span: Span
    emotion_id: int
    emotion: str
    words: str
    """As they were written."""
    phrase: str | None
    """What is grouped by meaning. None for a stock phrase."""
    context: str | None = None
    """The phrase of the words and the text around them. None if that adds nothing."""
    answers: str | None = None
    """For a reply: the negative emotion that came before it."""
    is_recovery: bool = False


class Party(NamedTuple):
    kind: Literal["role", "speaker"]
    name: str


@dataclass(frozen=True)
class Scope:
    """Whose emotions count, and which column puts conversations into groups."""

    roles: Collection[str] = ()
    speakers: Collection[str] = ()
    by: str | None = None

    def includes(self, turn: Utterance) -> bool:
        if self.roles and role_of(turn.role) not in map(role_of, self.roles):
            return False
        return not self.speakers or _speaker_key(turn.speaker) in map(_speaker_key, self.speakers)

    def group_of(self, analysis: Analysis) -> str | None:
        """A table's own columns are stored with each message. The first value counts."""
        if not self.by:
            return None
        keys = {column_key(self.by), column_key(self.by.lower().removeprefix("meta."))}
        for meta in (analysis.meta, *(turn.meta for turn in analysis.utterances)):
            for name, value in meta.items():
                if column_key(name) in keys and value not in (None, ""):
                    text = value if isinstance(value, str) else json.dumps(value)
                    return " ".join(text.split())
        return None


@dataclass
class Corpus:
    """The lists from `start_times` to `endings` have one item for each of `analyses`."""

    scope: Scope
    analyses: DiskList[Analysis] = field(default_factory=DiskList)
    start_times: list[str | None] = field(default_factory=list)
    groups: list[str | None] = field(default_factory=list)
    emotions: list[frozenset[str]] = field(default_factory=list)
    endings: list[triage.Ending] = field(default_factory=list)
    failures: int = 0
    causes: list[Mention] = field(default_factory=list)
    replies: list[Mention] = field(default_factory=list)
    """The last turn of another person between a negative turn and its speaker's next turn."""
    shifts: Counter[tuple[str, str]] = field(default_factory=Counter)
    turns: Counter[Party] = field(default_factory=Counter)
    caused: defaultdict[Party, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """By emotion, how many turns of other people have a cause in each party's turns."""
    models: set[str] = field(default_factory=set)
    _columns: dict[str, None] = field(default_factory=dict)
    _has_turn_in_scope: bool = False

    def add(self, result: Analysis) -> None:
        number, emotions, flow = len(self.analyses), result.emotions, result.flow
        turns = [turn for turn in result.utterances if self.scope.includes(turn)]
        ids = {turn.id for turn in turns}
        self.analyses.append(result)
        self.start_times.append(next((u.sent_at for u in result.utterances if u.sent_at), None))
        self.groups.append(self.scope.group_of(result))
        self.emotions.append(frozenset(emotions[id - 1] for id in ids) - {NEUTRAL})
        self.endings.append(triage.ending(turns, emotions))
        self.models.update(filter(None, [result.model]))
        self.turns.update(party for turn in result.utterances for party in _parties(turn))
        self.shifts.update((s.from_emotion, s.to_emotion) for s in flow.shifts if s.to_id in ids)
        self._columns |= dict.fromkeys([*result.meta, *result.utterances[0].meta])
        self._has_turn_in_scope |= bool(turns)
        self._add_causes(result, number, ids)
        steps = [step for step in (*flow.shifts, *flow.stable) if step.to_id in ids]
        self.replies += _replies(result, number, steps)

    def _add_causes(self, analysis: Analysis, number: int, ids_in_scope: set[int]) -> None:
        names = phrases.name_words(analysis.speakers)
        effects = set()
        for triplet in analysis.triplets:
            if triplet.cause_id is None or triplet.emotion_id not in ids_in_scope:
                continue
            cause, effect = map(analysis.utterance, (triplet.cause_id, triplet.emotion_id))
            text = blank_out(cause.text, cause.skip)
            span = triplet.span or _trimmed_span(text)
            words = span.of(text)[: phrases.MAX_CHARS]
            phrase = phrases.cause_phrase(words, names)
            context = phrases.cause_phrase(_surroundings(text, span), names)
            mention = Mention(
                conversation=number,
                cause_id=cause.id,
                span=span,
                emotion_id=effect.id,
                emotion=triplet.emotion,
                words=words,
                phrase=phrase,
                context=None if context == phrase else context,
            )
            self.causes.append(mention)
            if (cause.speaker, cause.role) != (effect.speaker, effect.role):
                effects |= {(party, effect.id, triplet.emotion) for party in _parties(cause)}
        for party, _, emotion in effects:
            self.caused[party][emotion] += 1

    def check(self) -> None:
        """Refuse a name that matches nothing, because an empty summary looks like good news."""
        if not self.analyses:
            raise InputError("it has no analysed conversation; analyse the conversations again")
        if not self._has_turn_in_scope:
            raise InputError(
                f"no turn has that role or speaker; the roles are {self._list('role')}, and the"
                f" speakers are {self._list('speaker')}. If the roles are missing, give the"
                " speaker roles when you analyse"
            )
        if self.scope.by and not any(self.groups):
            columns = short_list([short_repr(name) for name in self._columns], 20) or "none"
            raise InputError(
                f"no conversation has {short_repr(self.scope.by)}; the columns are {columns}"
            )

    def _list(self, kind: str) -> str:
        names = [short_repr(party.name) for party in self.turns if party.kind == kind]
        return short_list(names, 10) or "none"


def _replies(analysis: Analysis, number: int, steps: Sequence[Transition]) -> Iterator[Mention]:
    names = phrases.name_words(analysis.speakers)
    recovered = _recovered_speakers(analysis)
    for step in steps:
        if step.from_emotion not in NEGATIVE or step.to_id == step.from_id + 1:
            continue
        reply, reaction = analysis.utterance(step.to_id - 1), analysis.utterance(step.to_id)
        text = blank_out(reply.text, reply.skip)
        span = _trimmed_span(text)
        words = span.of(text)[: phrases.MAX_CHARS]
        yield Mention(
            conversation=number,
            cause_id=reply.id,
            span=span,
            emotion_id=reaction.id,
            emotion=step.to_emotion,
            words=words,
            # An apology alone names no cause, but it is a kind of reply.
            phrase=phrases.cause_phrase(words, names) or phrases.normalise(words) or None,
            answers=step.from_emotion,
            is_recovery=reaction.speaker in recovered and shows_recovery(reaction, step.to_emotion),
        )


def _recovered_speakers(analysis: Analysis) -> set[str | None]:
    """Someone who thanks the agent and then leaves upset has not recovered."""
    turns: defaultdict[str | None, list[Utterance]] = defaultdict(list)
    for turn in analysis.utterances:
        turns[turn.speaker].append(turn)
    emotions = analysis.emotions
    return {name for name, own in turns.items() if triage.ending(own, emotions) == "recovered"}


def _trimmed_span(text: str) -> Span:
    end = len(text.rstrip())
    return Span(min(len(text) - len(text.lstrip()), end), end)


def _surroundings(text: str, span: Span) -> str:
    return text[max(span.start - _CONTEXT_CHARS, 0) : span.end + _CONTEXT_CHARS]


def _parties(turn: Utterance) -> Iterator[Party]:
    if role := role_of(turn.role):
        yield Party("role", role)
    if turn.speaker:
        yield Party("speaker", turn.speaker)


def _speaker_key(name: str | None) -> str:
    return (speaker_name(name) or "").casefold()
