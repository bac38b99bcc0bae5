"""One conversation that arrives a turn at a time."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any

from emoflow.core.analyzer import Analyzer, LiveAnalyzer
from emoflow.core.conversation import Triplet, Utterance
from emoflow.core.errors import InputError, ModelError, short_repr
from emoflow.core.flow import Transition
from emoflow.core.gold_emotions import GivenEmotions
from emoflow.core.monitor import Alert, Monitor, Status
from emoflow.core.record import triplet_record, utterance_record
from emoflow.core.schema import shift_record
from emoflow.formats.messages import AGENT, role_of
from emoflow.models.families import cannot_run_live
from emoflow.pipeline.objects import CheckedModel

_MACHINES = frozenset({"bot", "chatbot", "system"})


@dataclass(frozen=True, slots=True)
class Update:
    """What is known of a turn when it arrives. It is never revised."""

    utterance: Utterance
    triplets: tuple[Triplet, ...]
    shift: Transition | None
    """From the speaker's previous turn, if the emotion has changed."""
    alert: Alert | None

    def to_record(self) -> dict[str, Any]:
        """A dict that is ready for `json.dumps`: a line of `watch`, without `conversation`."""
        return {
            "utterance": utterance_record(self.utterance),
            "triplets": list(map(triplet_record, self.triplets)),
            "shift": shift_record(self.shift) if self.shift else None,
            "alert": alert_record(self.alert) if self.alert else None,
        }


def alert_record(alert: Alert) -> dict[str, Any]:
    return asdict(alert) | {"reason": alert.reason._asdict()}


class LiveConversation:
    """Only one thread at a time may add to it."""

    def __init__(self, model: LiveAnalyzer, alert_threshold: float) -> None:
        if not (isinstance(alert_threshold, int | float) and 0 < alert_threshold <= 1):
            raise InputError(
                f"alert is {short_repr(alert_threshold)}; give a number above 0 and at most 1"
            )
        self.turn_count = 0
        self._reader, self._monitor = model.turn_reader(), Monitor(alert_threshold)

    @property
    def status(self) -> Status:
        return self._monitor.status

    def add(self, turn: Utterance) -> Update:
        """The turn gets the next id, whatever id it has."""
        turn = replace(turn, id=self.turn_count + 1)
        label, triplets = self._reader.read(turn)
        self.turn_count += 1
        turn = turn.with_label(label)
        shift, alert = self._monitor.add(turn, triplets, _role_for_alerts(turn))
        return Update(turn, tuple(triplets), shift, alert)


def as_live_model(model: Analyzer) -> LiveAnalyzer:
    """The model itself, or a ModelError that says why it cannot run live."""
    if isinstance(model, CheckedModel):
        model = model.model
    if isinstance(model, GivenEmotions):
        raise ModelError(
            "this model was loaded to keep gold emotions, and live turns have none;"
            " load it without that option"
        )
    if not isinstance(model, LiveAnalyzer):
        raise cannot_run_live(model.name)
    return model


def _role_for_alerts(turn: Utterance) -> str | None:
    """A bot counts as an agent. So does a name such as `Support` or `Lee (agent)`, with no role."""
    role = role_of(turn.role)
    words = re.findall(r"\w+", (role or turn.speaker or "").casefold())
    is_agent = any(word in _MACHINES or role_of(word) == AGENT for word in words)
    return AGENT if is_agent else role
