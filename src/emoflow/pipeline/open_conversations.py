"""Many live conversations at once: a line goes in, and its answer comes out."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from emoflow.core.analyzer import Analyzer
from emoflow.core.conversation import Utterance
from emoflow.core.errors import InputError
from emoflow.core.monitor import ALERT_THRESHOLD, MAX_SPEAKERS
from emoflow.formats.live_lines import BadLineError, Line, parse_line
from emoflow.formats.messages import SpeakerRoles
from emoflow.pipeline.live import LiveConversation, alert_record, as_live_model

Answer = dict[str, Any]

MAX_UNANSWERED = 32
"""A source of lines must wait at this many answers that its reader has not taken."""

_EXPIRY_CHECK_S = 1.0


@dataclass(frozen=True, kw_only=True)
class LiveOptions:
    alert_threshold: float = ALERT_THRESHOLD
    max_open: int = 2000
    idle_s: float = 1800
    speaker_roles: Mapping[str, str] = field(default_factory=dict)


@dataclass
class _Open:
    live: LiveConversation
    active_at: float
    """When its last turn came in or was answered."""
    last_turn_done: threading.Event | None = None
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def is_busy(self) -> bool:
        return self.last_turn_done is not None and not self.last_turn_done.is_set()

    def with_first_spelling(self, turn: Utterance) -> Utterance:
        """`Ana` and `ANA` are one speaker, as they are in a file."""
        if not turn.speaker:
            return turn
        key = turn.speaker.casefold()
        if len(self.spellings) < MAX_SPEAKERS:
            self.spellings.setdefault(key, turn.speaker)
        return replace(turn, speaker=self.spellings.get(key, turn.speaker))


class OpenConversations:
    """Any thread may call it. Each conversation's turns run in order, and others' beside them."""

    def __init__(
        self, model: Analyzer, options: LiveOptions, clock: Callable[[], float] = time.monotonic
    ) -> None:
        from emoflow.models.sessions import core_count

        self._model, self._options, self._clock = as_live_model(model), options, clock
        self._roles = SpeakerRoles(options.speaker_roles)
        self._open: dict[str, _Open] = {}
        self._lock = threading.Lock()
        # More threads than cores, because a turn that waits for the one before it holds a thread.
        self._pool = ThreadPoolExecutor(4 * core_count())
        self._stopped = threading.Event()
        threading.Thread(target=self._expire_until_stopped, daemon=True).start()

    def __len__(self) -> int:
        return len(self._open)

    def submit(self, number: int, data: bytes, default_id: str) -> Future[Answer]:
        """Start on line `number`. `default_id` is the conversation of a line that names none."""
        id: str | None = None
        try:
            line = parse_line(data, self._roles)
            id = line.conversation or default_id
            with self._lock:
                return self._start(id, line)
        except InputError as error:
            id = error.conversation if isinstance(error, BadLineError) else id
            return _ready({"conversation": id, "line": number, "error": str(error)})

    def worst_first(self, count: int) -> list[dict[str, Any]]:
        with self._lock:
            listed = [(each.live.status, id, each) for id, each in self._open.items()]
        listed.sort(key=lambda entry: entry[0].rank)
        return [
            {
                "conversation": id,
                "turns": each.live.turn_count,
                "idle_s": round(self._clock() - each.active_at),
                "score": status.score,
                "ending": status.ending,
                "alerting": status.alerting,
                "peak": alert_record(status.peak) if status.peak else None,
            }
            for status, id, each in listed[:count]
        ]

    def stop(self) -> None:
        """Drop the turns that have not started."""
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)

    def _start(self, id: str, line: Line) -> Future[Answer]:
        if line.turn is None:
            self._open.pop(id, None)
            return _ready({"conversation": id, "closed": True})
        conversation = self._find_or_open(id)
        if line.closes:
            del self._open[id]
        turn = conversation.with_first_spelling(line.turn)
        previous, done = conversation.last_turn_done, threading.Event()
        conversation.last_turn_done, conversation.active_at = done, self._clock()

        def answer() -> Answer:
            try:
                # The pool starts jobs in order, so the previous turn is running or done.
                if previous:
                    previous.wait()
                return {"conversation": id} | conversation.live.add(turn).to_record()
            finally:
                conversation.active_at = self._clock()

        future = self._pool.submit(answer)
        future.add_done_callback(lambda _: done.set())
        return future

    def _find_or_open(self, id: str) -> _Open:
        found, options = self._open.get(id), self._options
        if found and not self._is_idle(found):
            return found
        if len(self._open) >= options.max_open:
            self._expire()
        if len(self._open) >= options.max_open:
            raise InputError(
                f"{options.max_open:,} conversations are open, which is the limit; end one with"
                ' "close": true, or start emoflow with a higher --max-open or a shorter --idle'
            )
        opened = _Open(LiveConversation(self._model, options.alert_threshold), self._clock())
        self._open[id] = opened
        return opened

    def _is_idle(self, conversation: _Open) -> bool:
        idle_s = self._clock() - conversation.active_at
        return idle_s >= self._options.idle_s and not conversation.is_busy

    def _expire_until_stopped(self) -> None:
        """On a timer, so that a conversation's text leaves memory even if no more lines come."""
        while not self._stopped.wait(_EXPIRY_CHECK_S):
            with self._lock:
                self._expire()

    def _expire(self) -> None:
        self._open = {id: each for id, each in self._open.items() if not self._is_idle(each)}


def _ready(answer: Answer) -> Future[Answer]:
    future: Future[Answer] = Future()
    future.set_result(answer)
    return future
