"""The one-pass model as an Analyzer and a SpanFinder."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from emoflow.core.conversation import Analysis, Conversation, Label, Triplet, build_analysis
from emoflow.core.emotions import LABELS, NEUTRAL
from emoflow.core.failure import Result
from emoflow.core.gold_emotions import given_label
from emoflow.encoder.decoding import Decoder
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.network import Network, Reading
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.models.labels import SEVEN_LABELS, LabelSet
from emoflow.models.language import warn_of_other_languages

_Step = Conversation | tuple[Window, Future[Reading]]


@dataclass(frozen=True)
class EncoderModel:
    name: str
    vocabulary: Vocabulary
    network: Network
    layout: Layout
    thresholds: Thresholds
    workers: int = 1
    languages: Sequence[str] = ()
    """Text in any other language gets a warning. With none, nothing is checked."""
    gold_emotions: bool = False
    """Each utterance's own label stands, and only its causes are looked for."""
    labels: LabelSet = SEVEN_LABELS

    @property
    def _decoder(self) -> Decoder:
        return Decoder(self.network, self.layout, self.thresholds, self.labels)

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Analysis]:
        """One analysis a conversation, in order.

        Windows run side by side but never in one batch: int8 scales are taken over a call's whole
        input, so in a batch one conversation would change another's result.
        """
        pool = ThreadPoolExecutor(self.workers)
        try:
            steps = _ahead(self._submit(conversations, pool), 8 * self.workers)
            for conversation in steps:
                assert isinstance(conversation, Conversation)
                yield self.decode(conversation, _readings(steps))
        finally:
            pool.shutdown(cancel_futures=True)

    def with_spans(self, results: Iterable[Result]) -> Iterator[Result]:
        title = f"{self.name}, which finds the causes' words,"
        for result in warn_of_other_languages(results, self.languages, title):
            if isinstance(result, Analysis) and result.triplets:
                readings = ((window, self.network.read(window)) for window in self._windows(result))
                triplets = self._decoder.find_spans(result.triplets, readings)
                yield replace(result, triplets=tuple(triplets))
            else:
                yield result

    def _windows(self, conversation: Conversation) -> Iterator[Window]:
        return windows(conversation.utterances, self.vocabulary, self.layout)

    def _submit(
        self, conversations: Iterable[Conversation], pool: ThreadPoolExecutor
    ) -> Iterator[_Step]:
        """Each conversation, then its windows as they are handed to the pool, then it again."""
        for conversation in warn_of_other_languages(conversations, self.languages, self.name):
            yield conversation
            for window in self._windows(conversation):
                yield window, pool.submit(self.network.read, window)
            yield conversation

    def decode(
        self, conversation: Conversation, readings: Iterable[tuple[Window, Reading]]
    ) -> Analysis:
        """The analysis that follows from the readings of all the conversation's windows."""
        labels = [
            given_label(u) if self.gold_emotions else _blank_label()
            for u in conversation.utterances
        ]
        triplets: list[Triplet] = []
        for finding in self._decoder.findings(readings, self.gold_emotions):
            labels[finding.utterance_id - 1] = finding.label
            triplets += finding.triplets
        return build_analysis(conversation, self.name, labels, triplets)


def _blank_label() -> Label:
    """For an utterance with no text."""
    return Label(NEUTRAL, 1.0, scores={label: float(label == NEUTRAL) for label in LABELS})


def _readings(steps: Iterator[_Step]) -> Iterator[tuple[Window, Reading]]:
    """The readings up to the end of the current conversation."""
    for step in steps:
        if isinstance(step, Conversation):
            return
        yield step[0], step[1].result()


def _ahead(steps: Iterator[_Step], count: int) -> Iterator[_Step]:
    """The same steps, drawn `count` early so that the pool always has work."""
    queue: deque[_Step] = deque()
    for step in steps:
        queue.append(step)
        if len(queue) > count:
            yield queue.popleft()
    yield from queue
