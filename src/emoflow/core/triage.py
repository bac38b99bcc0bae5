"""Whether a conversation needs attention: how upset it got, where, why, and how it ended."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from emoflow.core.emotions import NEGATIVE
from emoflow.core.recovery import shows_recovery
from emoflow.core.spans import blank_out

if TYPE_CHECKING:
    from emoflow.core.conversation import Analysis, Triplet, Utterance

Ending = Literal["upset", "unclear", "recovered", "calm"]
ENDINGS: tuple[Ending, ...] = ("upset", "unclear", "recovered", "calm")
"""The worst comes first."""

# The second most upset turn weighs most: upset that comes back says more than one outburst.
_RANK_WEIGHTS = (0.2, 0.4, 0.2, 0.1, 0.1)
SCORED_TURNS = len(_RANK_WEIGHTS)
_SCORE_DIGITS = 4


class Reason(NamedTuple):
    """The main cause of the upset, in the words of one turn."""

    cause_id: int
    span_text: str


@dataclass(frozen=True, slots=True)
class Triage:
    score: float
    """From 0 to 1. Sort by it to see the worst conversations first."""
    first_id: int | None
    """The first upset turn. None in a calm conversation."""
    peak_id: int | None
    """The most upset turn. None in a calm conversation."""
    ending: Ending
    reason: Reason | None
    """None if no upset turn has a cause in the text."""


def build_triage(analysis: Analysis) -> Triage:
    turns = counted_turns(analysis.utterances)
    emotions = analysis.emotions
    upset_by_id = {turn.id: upset_of(turn, emotions[turn.id - 1]) for turn in turns}
    upset_ids = [id for id in upset_by_id if emotions[id - 1] in NEGATIVE]
    return Triage(
        score=triage_score(upset_by_id.values()),
        first_id=min(upset_ids, default=None),
        # On a tie the later turn wins: without scores, repeated upset is the best sign of a peak.
        peak_id=max(upset_ids, key=lambda id: (upset_by_id[id], id), default=None),
        ending=ending(turns, emotions),
        reason=_reason(analysis, {id: upset_by_id[id] for id in upset_ids}),
    )


def counted_turns(utterances: Sequence[Utterance]) -> list[Utterance]:
    """The customers' turns. If no turn has that role, all turns that are not an agent's."""
    # A turn without a role takes the role that its speaker has elsewhere.
    role_by_speaker = {turn.speaker: turn.role for turn in utterances if turn.speaker and turn.role}

    def role(turn: Utterance) -> str:
        return (turn.role or role_by_speaker.get(turn.speaker or "", "")).strip().casefold()

    customers = [turn for turn in utterances if role(turn) == "customer"]
    return customers or [turn for turn in utterances if role(turn) != "agent"]


def upset_of(turn: Utterance, emotion: str) -> float:
    """`turn.upset`, but also right for gold labels that have the `emotion` only in a triplet."""
    return turn.upset if turn.scores else float(emotion in NEGATIVE)


def triage_score(upsets: Iterable[float]) -> float:
    """A weighted mean of the most upset turns, so many calm turns do not add up to a high score."""
    highest = sorted(upsets, reverse=True)
    total = sum(weight * upset for weight, upset in zip(_RANK_WEIGHTS, highest, strict=False))
    return round(total, _SCORE_DIGITS)


def ending(turns: Iterable[Utterance], emotions: Sequence[str]) -> Ending:
    """How these turns, given in order, ended. The worst speaker's ending counts.

    A speaker ends `upset` if their last turn is upset. They have `recovered` if a turn after their
    last upset one shows it. If they only stopped complaining, the ending is `unclear`.
    `emotions` are those of the whole conversation.
    """
    by_speaker: dict[str | None, Ending] = {}
    for turn in turns:
        speaker, emotion = turn.speaker or turn.role, emotions[turn.id - 1]
        by_speaker[speaker] = next_ending(by_speaker.get(speaker, "calm"), turn, emotion)
    return min(by_speaker.values(), key=ENDINGS.index, default="calm")


def next_ending(before: Ending, turn: Utterance, emotion: str) -> Ending:
    """A speaker's ending after one more turn of theirs, which is labelled `emotion`."""
    if emotion in NEGATIVE:
        return "upset"
    if before in ("upset", "unclear"):
        return "recovered" if shows_recovery(turn, emotion) else "unclear"
    return before


def main_cause(triplets: Iterable[Triplet], weight_by_id: dict[int, float]) -> Triplet | None:
    """The likeliest triplet of the cause that explains most of the weighted turns."""
    weight_by_cause: defaultdict[int, float] = defaultdict(float)
    likeliest: dict[int, Triplet] = {}
    for triplet in triplets:
        cause_id = triplet.cause_id
        if cause_id is None or triplet.emotion_id not in weight_by_id:
            continue
        weight_by_cause[cause_id] += weight_by_id[triplet.emotion_id] * _confidence(triplet)
        likeliest[cause_id] = max(likeliest.get(cause_id, triplet), triplet, key=_confidence)
    if not likeliest:
        return None
    return likeliest[max(likeliest, key=lambda id: (weight_by_cause[id], -id))]


def _confidence(triplet: Triplet) -> float:
    return 1.0 if triplet.confidence is None else triplet.confidence


def _reason(analysis: Analysis, upset_by_id: dict[int, float]) -> Reason | None:
    """The upset speakers' own words are preferred to what someone else said."""
    speakers = analysis.speakers
    in_own_words = [
        triplet
        for triplet in analysis.triplets
        if triplet.cause_id and speakers[triplet.cause_id - 1] == speakers[triplet.emotion_id - 1]
    ]
    triplet = main_cause(in_own_words, upset_by_id) or main_cause(analysis.triplets, upset_by_id)
    if triplet is None or triplet.cause_id is None:
        return None
    cause = analysis.utterance(triplet.cause_id)
    if triplet.span:
        return Reason(cause.id, triplet.span.of(cause.text))
    return Reason(cause.id, triplet.span_text or blank_out(cause.text, cause.skip).strip())
