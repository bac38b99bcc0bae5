"""Prosody in words. A voice is compared only with its own earlier turns in the conversation."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from emoflow.core.conversation import Conversation, Utterance
from emoflow.media.prosody import Prosody, semitones

UNCLEAR = "The audio is unclear: no voice can be heard well enough to measure."

_BASELINE_TURNS = 20
_GROUPS = {"all", "both", "everyone", "everybody"}
# For each measure: the least change that is told, and the words for less and for more.
_CHANGES = {
    "pitch": (2.0, "lower in pitch", "higher in pitch"),
    "range": (math.log(1.35), "narrower in pitch range", "wider in pitch range"),
    "loudness": (4.0, "quieter", "louder"),
    "rate": (math.log(1.2), "slower", "faster"),
}
_MOVES_SEMITONES = 2
_OVERLAP_S, _DELAY_S = 0.3, 1.0


def described(
    conversation: Conversation, measures: Mapping[int, Prosody | None]
) -> Iterator[tuple[int, str]]:
    """A cue for each utterance in `measures`, which has None for an unclear one."""
    earlier: defaultdict[str, deque[Prosody]] = defaultdict(lambda: deque(maxlen=_BASELINE_TURNS))
    for utterance in conversation.utterances:
        if utterance.id not in measures:
            continue
        own, name = measures[utterance.id], utterance.speaker
        sentences = [UNCLEAR]
        if own:
            # An unknown speaker, or a group, may be another voice each time.
            baseline = earlier[name] if name and name.casefold() not in _GROUPS else deque()
            sentences = [*_compared(own, baseline), _shape(own)]
            baseline.append(own)
        sentences += _timing(utterance, conversation.utterances[max(utterance.id - 2, 0)])
        yield utterance.id, " ".join(sentences)


def _compared(own: Prosody, baseline: Sequence[Prosody]) -> Iterator[str]:
    if not baseline:
        yield "There is no earlier turn of this voice to compare with."
        return
    usual = _differences(own, baseline)
    yield f"Against the speaker's earlier turns, the voice is {usual or 'much the same'}."
    if len(baseline) > 1 and (recent := _differences(own, [baseline[-1]])) != usual:
        yield f"Against their previous turn, it is {recent or 'much the same'}."


def _differences(own: Prosody, others: Sequence[Prosody]) -> str:
    rates = [other.rate for other in others if other.rate]
    changes = {
        "pitch": semitones(own.pitch_hz, median(o.pitch_hz for o in others)),
        "range": math.log((own.range_hz + 1) / (median(o.range_hz for o in others) + 1)),
        "loudness": own.loudness_db - median(o.loudness_db for o in others),
        "rate": math.log(own.rate / median(rates)) if own.rate and rates else 0,
    }
    words = [
        "much " * (abs(changes[key]) > 2.5 * least) + (more if changes[key] > 0 else less)
        for key, (least, less, more) in _CHANGES.items()
        if abs(changes[key]) >= least
    ]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _shape(own: Prosody) -> str:
    direction = "rises" if own.movement > 0 else "falls"
    moves = abs(own.movement) >= _MOVES_SEMITONES
    pitch = f"The pitch {direction} towards the end" if moves else "The pitch ends where it began"
    if not own.pauses_s:
        return f"{pitch}, and there is no pause."
    count, longest = len(own.pauses_s), max(own.pauses_s)
    pauses = "is a pause of" if count == 1 else f"are {count} pauses of up to"
    return f"{pitch}, and there {pauses} {longest:.1f} s."


def _timing(own: Utterance, before: Utterance) -> list[str]:
    if own.speaker == before.speaker or own.start_s is None or before.end_s is None:
        return []
    gap = own.start_s - before.end_s
    if gap <= -_OVERLAP_S:
        return ["The turn overlaps the previous speaker's."]
    if gap >= _DELAY_S:
        return [f"The turn comes {gap:.1f} s after the previous speaker's."]
    return ["The turn follows the previous speaker's at once."]
