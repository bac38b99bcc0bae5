"""The few stretches of a conversation that matter, ranked by the weight of their feelings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from emoflow.core.emotions import NEGATIVE, NEUTRAL
from emoflow.core.recovery import shows_recovery
from emoflow.core.spans import Span
from emoflow.core.triage import main_cause, upset_of

if TYPE_CHECKING:
    from emoflow.core.conversation import Analysis, Utterance

MAX_MOMENTS = 5

_MAX_GAP_TURNS = 4
_MAX_LENGTH_TURNS = 20
# Upset has a weight of 1. Other feelings weigh less, so that a round of jokes ranks below a clash.
_WEIGHT_BY_FEELING = {"relief": 0.5, "gratitude": 0.4, "confusion": 0.4, "surprise": 0.3}
_JOY_WEIGHT = 0.2
_DECAY = 0.7
_MANNERS = re.compile(
    r"\b(?:hi|hello|hey|morning|afternoon|evening|welcome|bye|goodbye|thanks?|cheers|ok|okay"
    r"|see you|meet you|(?:nice|good|great) (?:day|weekend))\b",
    re.IGNORECASE,
)
_MAX_MANNERS_WORDS = 12


@dataclass(frozen=True, slots=True)
class Moment:
    """The turns from `first` to `last`, both included."""

    first: int
    last: int
    cause_id: int | None
    """The turn that caused most of the feeling. It can lie before `first`."""
    span: Span | None
    """The cause's words in that turn."""
    emotion_ids: tuple[int, ...]
    """The turns in which someone reacted."""


def find_moments(analysis: Analysis) -> tuple[Moment, ...]:
    """At most MAX_MOMENTS stretches that do not overlap. The weightiest comes first."""
    emotions = analysis.emotions
    weight_by_id = {
        turn.id: _weight(turn, emotion)
        for turn, emotion in zip(analysis.utterances, emotions, strict=True)
        if emotion != NEUTRAL and not _is_manners(turn, emotion)
    }
    upset_runs = list(_runs(_upset_and_shocked(analysis), set()))
    in_upset_run = {id for run in upset_runs for id in range(run[0], run[-1] + 1)}
    other_runs = _runs([id for id in weight_by_id if id not in in_upset_run], in_upset_run)
    runs = sorted([*upset_runs, *other_runs])
    runs.sort(key=lambda run: -_total_weight(weight_by_id[id] for id in run))
    runs = runs[:MAX_MOMENTS]

    moments = []
    for run in runs:
        previous_last = max((other[-1] for other in runs if other[-1] < run[0]), default=0)
        moments.append(_moment(analysis, {id: weight_by_id[id] for id in run}, previous_last))
    return tuple(moments)


def _upset_and_shocked(analysis: Analysis) -> list[int]:
    """The upset turns, and the turns that show surprise at something that upset someone."""
    ids = {id for id, emotion in enumerate(analysis.emotions, 1) if emotion in NEGATIVE}
    causes = {t.cause_id for t in analysis.triplets if t.emotion_id in ids} - {None}
    surprised = {id for id, emotion in enumerate(analysis.emotions, 1) if emotion == "surprise"}
    reacting = {t.emotion_id for t in analysis.triplets if t.cause_id in causes}
    return sorted(ids | (surprised & reacting))


def _weight(turn: Utterance, emotion: str) -> float:
    if emotion in NEGATIVE:
        return upset_of(turn, emotion)
    score = turn.scores[emotion] if turn.scores else 1.0
    return score * _WEIGHT_BY_FEELING.get(turn.feeling or emotion, _JOY_WEIGHT)


def _total_weight(weights: Iterable[float]) -> float:
    """Each further turn adds less, so that many mild turns do not outweigh a few strong ones."""
    return sum(weight * _DECAY**rank for rank, weight in enumerate(sorted(weights, reverse=True)))


def _is_manners(turn: Utterance, emotion: str) -> bool:
    """Whether the turn is a greeting or plain thanks, which some models label joy."""
    return (
        emotion == "joy"
        and turn.feeling not in _WEIGHT_BY_FEELING
        and len(turn.text.split()) <= _MAX_MANNERS_WORDS
        and _MANNERS.search(turn.text) is not None
        and not shows_recovery(turn, emotion)
    )


def _runs(ids: list[int], barriers: set[int]) -> Iterator[list[int]]:
    """Group the ids that lie close together. No group reaches across one of `barriers`."""
    run: list[int] = []
    for id in ids:
        if run and (
            id - run[-1] > _MAX_GAP_TURNS
            or id - run[0] >= _MAX_LENGTH_TURNS
            or not barriers.isdisjoint(range(run[-1], id))
        ):
            yield run
            run = []
        run.append(id)
    if run:
        yield run


def _moment(analysis: Analysis, weight_by_id: dict[int, float], previous_last: int) -> Moment:
    """The stretch starts at its cause if that is near, and after the previous moment."""
    ids = tuple(weight_by_id)
    triplet = main_cause(analysis.triplets, weight_by_id)
    if triplet is None or triplet.cause_id is None:
        return Moment(ids[0], ids[-1], None, None, ids)
    first = ids[0]
    if triplet.cause_id > previous_last and 0 < first - triplet.cause_id <= _MAX_GAP_TURNS:
        first = triplet.cause_id
    return Moment(first, ids[-1], triplet.cause_id, triplet.span, ids)
