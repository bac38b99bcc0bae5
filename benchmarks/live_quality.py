"""What live labels lose, and how good the alerts are. `live.py` runs these."""

import random
from collections.abc import Sequence
from statistics import mean, median
from typing import TypeVar

from maia import UNCLEAR, UPSET, labelled_chats

import emoflow
from emoflow.core.counts import total
from emoflow.core.emotions import NEGATIVE
from emoflow.core.metrics import interval
from emoflow.core.monitor import ALERT_THRESHOLD, Monitor
from emoflow.core.triage import counted_turns

T = TypeVar("T")

COMPARED = ("felt_f1", "false_alarms", "weighted_f1_6", "pair_f1", "span_proportional_f1")
SUPPORT_SETS = ("twitter-care", "convabuse")
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def sample(items: Sequence[T], size: int) -> list[T]:
    return random.Random(0).sample(items, min(size, len(items)))


def loss(name: str, size: int = 707) -> None:
    """F1 on `size` of the 707 conversations of talk:valid, read live and read whole."""
    from talk import all_scores, counts_of

    gold = sample(list(emoflow.read("talk:valid")), size)
    whole, live = (
        counts_of(gold, list(emoflow.load(name, device="cpu", past_only=past_only).analyze(gold)))
        for past_only in (False, True)
    )

    def scores(chosen: Sequence[int]) -> list[dict[str, float]]:
        return [all_scores(total(counts[index] for index in chosen)) for counts in (whole, live)]

    every, draw = range(len(gold)), random.Random(0)
    resampled = [scores(draw.choices(every, k=len(gold))) for _ in range(300)]
    of_whole, of_live = scores(every)
    print(f"{len(gold)} conversations")
    for score in COMPARED:
        low, high = interval([a[score] - b[score] for a, b in resampled])
        print(
            f"{score:22} whole {of_whole[score]:.1f}  live {of_live[score]:.1f}"
            f"  loss {of_whole[score] - of_live[score]:.1f} (95% interval {low:.1f} to {high:.1f})"
        )


def alert_ids(analysis: emoflow.Analysis, threshold: float) -> list[int]:
    monitor = Monitor(threshold)
    return [turn.id for turn in analysis.utterances if monitor.add(turn, (), turn.role)[1]]


def threshold(name: str, size: int = 150) -> None:
    """Choose the default threshold, on `size` chats from each support set of talk:valid.

    The best one has the largest gain: the share of upset chats that get an alert, less the share
    of calm chats that do, as a mean over the sets. The labels of these chats are model-made.
    """
    valid = list(emoflow.read("talk:valid"))
    model = emoflow.load(name, device="cpu", past_only=True)
    gains = dict.fromkeys(THRESHOLDS, 0.0)
    for title in SUPPORT_SETS:
        gold = sample([chat for chat in valid if chat.meta["set"] == title], size)
        upset, calm = [], []
        for right, found in zip(gold, model.analyze(gold), strict=True):
            customers = counted_turns(right.utterances)
            is_upset = any(right.emotions[turn.id - 1] in NEGATIVE for turn in customers)
            (upset if is_upset else calm).append(found)
        print(f"{title}: alerts in {len(upset)} upset and {len(calm)} calm chats")
        for value in THRESHOLDS:
            caught, wrong = (sum(bool(alert_ids(c, value)) for c in each) for each in (upset, calm))
            print(f"  {value:.2f} {caught:4} {wrong:4}")
            gains[value] += (caught / len(upset) - wrong / len(calm)) / len(SUPPORT_SETS)
    print("gain:", ", ".join(f"{value}: {100 * gain:.1f}" for value, gain in gains.items()))
    print(f"best: {max(reversed(THRESHOLDS), key=gains.get)}; the default is {ALERT_THRESHOLD}")


def alerts(name: str, size: int = 129) -> None:
    """Alerts in `size` of MAIA's 129 chats, at the default threshold. Nothing is chosen on MAIA."""
    chats = sample(labelled_chats(), size)
    model = emoflow.load(name, device="cpu", past_only=True)
    counts: dict[str, list[int]] = {"upset": [], "calm": [], "confused or anxious only": []}
    delays = []
    for (_, labels), found in zip(chats, model.analyze(c for c, _ in chats), strict=True):
        raised = alert_ids(found, ALERT_THRESHOLD)
        first_upset = next((id for id, own in enumerate(labels, 1) if own & UPSET), None)
        is_unclear = any(own & UNCLEAR for own in labels)
        kind = "upset" if first_upset else "confused or anxious only" if is_unclear else "calm"
        counts[kind].append(len(raised))
        if first_upset and raised:
            delays.append(raised[0] - first_upset)
    print(f"{len(chats)} chats, threshold {ALERT_THRESHOLD}")
    for kind, each in counts.items():
        alerted = sum(map(bool, each))
        share = f"{100 * alerted / len(each):.1f}%" if each else "none"
        print(f"{kind}: {alerted} of {len(each)} chats get an alert ({share}), {sum(each)} in all")
    if delays:
        early, on_time = sum(delay < 0 for delay in delays), delays.count(0)
        print(
            f"first alert: before the first upset turn {early}, on it {on_time},"
            f" after it {len(delays) - early - on_time}"
        )
        late = [max(delay, 0) for delay in delays]
        print(f"turns after it, an early alert as 0: median {median(late)}, mean {mean(late):.1f}")
