"""Shifts, alerts and triage for a conversation that arrives a turn at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

from emoflow.core.conversation import Triplet, Utterance
from emoflow.core.emotions import NEGATIVE, NEUTRAL
from emoflow.core.flow import Transition
from emoflow.core.spans import blank_out
from emoflow.core.triage import (
    ENDINGS,
    SCORED_TURNS,
    Ending,
    Reason,
    main_cause,
    next_ending,
    triage_score,
)

ALERT_THRESHOLD = 0.7
"""Chosen on the valid split, by `benchmarks/live.py threshold`."""
MAX_SPEAKERS = 500
"""With more speakers, the one who has been silent longest is forgotten."""

_CALM_TURNS_TO_END_EPISODE = 5
# More than the distance at which a packaged model looks for a cause.
_REMEMBERED_IDS = 32
_MAX_REASON_CHARS = 200


@dataclass(frozen=True, slots=True)
class Alert:
    """Who is upset, what they feel, and why."""

    utterance_id: int
    speaker: str | None
    emotion: str
    feeling: str | None
    upset: float
    reason: Reason


@dataclass(frozen=True, slots=True)
class Status:
    """The triage of a conversation so far."""

    score: float = 0.0
    ending: Ending = "calm"
    alerting: bool = False
    """An episode has had its alert, and is not over."""
    peak: Alert | None = None
    """The most upset turn of the latest trouble, whether or not it raised an alert."""

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """The worst conversation has the lowest rank."""
        return not self.alerting, self.ending not in ("upset", "unclear"), -self.score


@dataclass(slots=True)
class _Speaker:
    role: str | None = None
    latest_ids: tuple[int, ...] = ()
    last_emotion: str = NEUTRAL
    ending: Ending = "calm"
    calm_turns: int = 0
    """Since their last upset turn."""
    in_episode: bool = False


class Monitor:
    """Follows one conversation. It keeps no turn, so its memory does not grow."""

    def __init__(self, threshold: float = ALERT_THRESHOLD) -> None:
        self.status = Status()
        self._threshold = threshold
        self._speakers: dict[tuple[str | None, str | None], _Speaker] = {}
        self._has_customer = False
        self._highest_upsets: list[float] = []

    def add(
        self, turn: Utterance, triplets: Sequence[Triplet], role: str | None
    ) -> tuple[Transition | None, Alert | None]:
        """The shift and the alert of the next labelled turn. `role` is in its standard spelling."""
        speaker, emotion = self._speaker(turn.speaker, role), turn.emotion or NEUTRAL
        shift = None
        if turn.speaker is not None and speaker.latest_ids and speaker.last_emotion != emotion:
            shift = Transition(speaker.latest_ids[-1], turn.id, speaker.last_emotion, emotion)
        speaker.latest_ids = (*speaker.latest_ids, turn.id)[-_REMEMBERED_IDS:]
        speaker.last_emotion = emotion
        speaker.role = role or speaker.role
        self._has_customer |= speaker.role == "customer"
        # As `triage.counted_turns`, with only the roles that are known so far.
        is_counted = speaker.role == "customer" if self._has_customer else speaker.role != "agent"
        if not is_counted:
            return shift, None
        upset = _describe(turn, speaker, triplets) if emotion in NEGATIVE else None
        return shift, self._count(speaker, turn, upset)

    def _speaker(self, name: str | None, role: str | None) -> _Speaker:
        """Turns with no name are told apart by their role."""
        key = (name, None if name else role)
        speaker = self._speakers.pop(key, _Speaker())
        self._speakers[key] = speaker
        if len(self._speakers) > MAX_SPEAKERS:
            del self._speakers[next(iter(self._speakers))]
        return speaker

    def _count(self, speaker: _Speaker, turn: Utterance, upset: Alert | None) -> Alert | None:
        """Update the speaker's episode and the status. Gives the alert if an episode starts."""
        speaker.ending = next_ending(speaker.ending, turn, speaker.last_emotion)
        speaker.calm_turns = 0 if upset else speaker.calm_turns + 1
        if speaker.ending == "recovered" or speaker.calm_turns >= _CALM_TURNS_TO_END_EPISODE:
            speaker.in_episode = False
        alert = None
        if upset and upset.upset >= self._threshold and not speaker.in_episode:
            alert, speaker.in_episode = upset, True

        peak = self.status.peak
        if upset and (
            alert or not peak or self.status.ending == "recovered" or upset.upset >= peak.upset
        ):
            peak = upset
        self._highest_upsets = nlargest(SCORED_TURNS, [*self._highest_upsets, turn.upset])
        self.status = Status(
            score=triage_score(self._highest_upsets),
            ending=min((each.ending for each in self._speakers.values()), key=ENDINGS.index),
            alerting=any(each.in_episode for each in self._speakers.values()),
            peak=peak,
        )
        return alert


def _describe(turn: Utterance, speaker: _Speaker, triplets: Sequence[Triplet]) -> Alert:
    """As in triage, the speaker's own words are preferred. With no cause, the turn is quoted."""
    in_own_words = [triplet for triplet in triplets if triplet.cause_id in speaker.latest_ids]
    cause = main_cause(in_own_words or triplets, {turn.id: 1.0})
    if cause and cause.cause_id and cause.span_text:
        reason = Reason(cause.cause_id, cause.span_text)
    else:
        reason = Reason(turn.id, blank_out(turn.text, turn.skip).strip()[:_MAX_REASON_CHARS])
    upset = round(turn.upset, 4)
    return Alert(turn.id, turn.speaker, speaker.last_emotion, turn.feeling, upset, reason)
