"""The emotion-cause flow graph: who shifted, who held steady, and which causes explain most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError

COVERAGE = 0.7


class Transition(NamedTuple):
    """Two consecutive turns of one speaker, with the state in each."""

    from_id: int
    to_id: int
    from_emotion: str
    to_emotion: str


class Segment(NamedTuple):
    """A longest run of one emotion over one speaker's own turns."""

    first: int
    last: int
    emotion: str


@dataclass(frozen=True, slots=True)
class Flow:
    shifts: tuple[Transition, ...]
    stable: tuple[Transition, ...]
    segments: tuple[Segment, ...]
    core_events: tuple[int, ...]
    """Utterance ids, the cause of most emotions first."""


def build_flow(
    speakers: Sequence[str | None],
    states: Sequence[str],
    pairs: Iterable[tuple[int, int]],
    coverage: float = COVERAGE,
) -> Flow:
    """The graph over one state an utterance and the (emotion id, cause id) `pairs`.

    Turns of unknown speakers follow no other turn, so they make no shift and no stable edge.
    """
    shifts: list[Transition] = []
    stable: list[Transition] = []
    runs: dict[int, Segment] = {}
    latest: dict[str, Segment] = {}
    for turn, (speaker, state) in enumerate(zip(speakers, states, strict=True), 1):
        run = Segment(turn, turn, state)
        if speaker is not None:
            if previous := latest.get(speaker):
                edge = Transition(previous.last, turn, previous.emotion, state)
                if previous.emotion == state:
                    stable.append(edge)
                    run = previous._replace(last=turn)
                else:
                    shifts.append(edge)
            latest[speaker] = run
        if state != NEUTRAL:
            runs[run.first] = run
    return Flow(
        tuple(sorted(shifts)),
        tuple(sorted(stable)),
        tuple(runs.values()),
        core_events(pairs, coverage),
    )


def core_events(pairs: Iterable[tuple[int, int]], coverage: float = COVERAGE) -> tuple[int, ...]:
    """The fewest causes that cover `coverage` of the cause edges; ties go to the earlier one."""
    if not 0 < coverage <= 1:
        raise InputError(f"coverage is {coverage}; give a number above 0 and at most 1")
    degrees = Counter(cause for _, cause in set(pairs))
    # Through its decimal spelling, so that 0.7 is exactly seven tenths.
    missing = Fraction(str(coverage)) * degrees.total()
    events = []
    for cause in sorted(degrees, key=lambda cause: (-degrees[cause], cause)):
        if missing <= 0:
            break
        events.append(cause)
        missing -= degrees[cause]
    return tuple(events)
