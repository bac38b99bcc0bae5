"""The emotion-cause flow graph: where emotions shift or stay, and which causes explain most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from emoflow.core.emotions import NEUTRAL
from emoflow.core.errors import InputError

COVERAGE = 0.7


class Transition(NamedTuple):
    """Two consecutive turns of one speaker, with the emotion in each."""

    from_id: int
    to_id: int
    from_emotion: str
    to_emotion: str


class Segment(NamedTuple):
    """An unbroken run of one emotion over one speaker's own turns, from its start to its end."""

    first: int
    last: int
    emotion: str


@dataclass(frozen=True, slots=True)
class Flow:
    shifts: tuple[Transition, ...]
    stable: tuple[Transition, ...]
    segments: tuple[Segment, ...]
    core_events: tuple[int, ...]
    """Utterance ids. The one that caused the most emotions comes first."""


def build_flow(
    speakers: Sequence[str | None],
    states: Sequence[str],
    pairs: Iterable[tuple[int, int]],
    coverage: float = COVERAGE,
) -> Flow:
    """Build the graph from each utterance's emotion and the (emotion id, cause id) `pairs`.

    A turn with an unknown speaker has no previous turn, so it is in no shift and no stable edge.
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
    edge_counts = Counter(cause for _, cause in set(pairs))
    # Converted through a string, so that 0.7 is exactly seven tenths.
    uncovered = Fraction(str(coverage)) * edge_counts.total()
    events = []
    for cause in sorted(edge_counts, key=lambda cause: (-edge_counts[cause], cause)):
        if uncovered <= 0:
            break
        events.append(cause)
        uncovered -= edge_counts[cause]
    return tuple(events)
