"""Describe prosody in words. Each turn is compared only with its speaker's earlier turns."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from emoflow.core.conversation import Conversation, Utterance
from emoflow.media.prosody import Prosody, semitones

UNCLEAR = "The audio is unclear: no voice can be heard well enough to measure."

_BASELINE_TURNS = 20
_GROUP_NAMES = {"all", "both", "everyone", "everybody"}
# For each measure: the smallest change to report, and the words for a decrease and an increase.
_CHANGES = {
    "pitch": (2.0, "lower in pitch", "higher in pitch"),
    "range": (math.log(1.35), "narrower in pitch range", "wider in pitch range"),
    "loudness": (4.0, "quieter", "louder"),
    "rate": (math.log(1.2), "slower", "faster"),
}
_MIN_MOVEMENT_SEMITONES = 2
_MIN_OVERLAP_S, _MIN_DELAY_S = 0.3, 1.0


def describe_prosody(
    conversation: Conversation, measurements: Mapping[int, Prosody | None]
) -> Iterator[tuple[int, str]]:
    """A cue for each utterance in `measurements`. A value of None there means unclear audio."""
    earlier: defaultdict[str, deque[Prosody]] = defaultdict(lambda: deque(maxlen=_BASELINE_TURNS))
    for utterance in conversation.utterances:
        if utterance.id not in measurements:
            continue
        prosody, name = measurements[utterance.id], utterance.speaker
        sentences = [UNCLEAR]
        if prosody:
            # An unknown speaker or a group gets no baseline, because the voice may differ each
            # time.
            baseline = earlier[name] if name and name.casefold() not in _GROUP_NAMES else deque()
            sentences = [
                *_compare_with_baseline(prosody, baseline),
                _describe_pitch_and_pauses(prosody),
            ]
            baseline.append(prosody)
        sentences += _describe_timing(utterance, conversation.utterances[max(utterance.id - 2, 0)])
        yield utterance.id, " ".join(sentences)


def _compare_with_baseline(prosody: Prosody, baseline: Sequence[Prosody]) -> Iterator[str]:
    if not baseline:
        yield "There is no earlier turn of this voice to compare with."
        return
    usual = _differences(prosody, baseline)
    yield f"Against the speaker's earlier turns, the voice is {usual or 'much the same'}."
    if len(baseline) > 1 and (recent := _differences(prosody, [baseline[-1]])) != usual:
        yield f"Against their previous turn, it is {recent or 'much the same'}."


def _differences(prosody: Prosody, others: Sequence[Prosody]) -> str:
    """A list such as "louder and faster". It is empty if nothing changed enough."""
    rates = [other.rate for other in others if other.rate]
    changes = {
        "pitch": semitones(prosody.pitch_hz, median(o.pitch_hz for o in others)),
        "range": math.log((prosody.range_hz + 1) / (median(o.range_hz for o in others) + 1)),
        "loudness": prosody.loudness_db - median(o.loudness_db for o in others),
        "rate": math.log(prosody.rate / median(rates)) if prosody.rate and rates else 0,
    }
    phrases = []
    for measure, (threshold, decrease, increase) in _CHANGES.items():
        change = changes[measure]
        if abs(change) >= threshold:
            phrase = increase if change > 0 else decrease
            phrases.append(f"much {phrase}" if abs(change) > 2.5 * threshold else phrase)
    if len(phrases) < 2:
        return "".join(phrases)
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def _describe_pitch_and_pauses(prosody: Prosody) -> str:
    direction = "rises" if prosody.movement > 0 else "falls"
    moves = abs(prosody.movement) >= _MIN_MOVEMENT_SEMITONES
    pitch = f"The pitch {direction} towards the end" if moves else "The pitch ends where it began"
    if not prosody.pauses_s:
        return f"{pitch}, and there is no pause."
    count, longest = len(prosody.pauses_s), max(prosody.pauses_s)
    pauses = "is a pause of" if count == 1 else f"are {count} pauses of up to"
    return f"{pitch}, and there {pauses} {longest:.1f} s."


def _describe_timing(utterance: Utterance, previous: Utterance) -> list[str]:
    if utterance.speaker == previous.speaker or utterance.start_s is None or previous.end_s is None:
        return []
    gap_s = utterance.start_s - previous.end_s
    if gap_s <= -_MIN_OVERLAP_S:
        return ["The turn overlaps the previous speaker's."]
    if gap_s >= _MIN_DELAY_S:
        return [f"The turn comes {gap_s:.1f} s after the previous speaker's."]
    return ["The turn follows the previous speaker's at once."]
