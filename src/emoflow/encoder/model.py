"""The one-pass model as a LiveAnalyzer and a SpanFinder."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from emoflow.cancellation import raise_if_cancelled
from emoflow.core.conversation import Analysis, Conversation, Triplet, build_analysis
from emoflow.core.failure import Result
from emoflow.core.gold_emotions import given_label
from emoflow.encoder.decoding import Decoder, blank_label
from emoflow.encoder.manifest import Layout, Thresholds
from emoflow.encoder.network import EncoderOutput, Network
from emoflow.encoder.past_only import LiveReader, past_predictions, past_windows
from emoflow.encoder.pieces import Vocabulary
from emoflow.encoder.windows import Window, windows
from emoflow.models.labels import SEVEN_LABELS, LabelSet
from emoflow.models.language import LanguageCheck, warn_of_other_languages

_Step = Conversation | tuple[Window, Future[EncoderOutput]]


@dataclass(frozen=True)
class EncoderModel:
    name: str
    vocabulary: Vocabulary
    network: Network
    layout: Layout
    thresholds: Thresholds
    workers: int = 1
    languages: Sequence[str] = ()
    """Text in any other language gets a warning. If empty, the language is not checked."""
    gold_emotions: bool = False
    """Each utterance keeps the emotion that the input gives it, and only causes are predicted."""
    labels: LabelSet = SEVEN_LABELS
    past_only: bool = False
    """`analyze` judges each utterance on what came before it, as `turn_reader` always does."""

    @property
    def _decoder(self) -> Decoder:
        thresholds = self.thresholds.for_live() if self.past_only else self.thresholds
        return Decoder(self.network, self.layout, thresholds, self.labels)

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Analysis]:
        """One analysis a conversation, in order.

        Windows run in parallel but never in one batch: int8 scales are taken over a call's whole
        input, so in a batch one conversation would change another's result.
        """
        pool = ThreadPoolExecutor(self.workers)
        try:
            steps = _prefetch(self._submit(conversations, pool), 8 * self.workers)
            for conversation in steps:
                assert isinstance(conversation, Conversation)
                yield self.decode(conversation, _outputs(steps))
        finally:
            pool.shutdown(cancel_futures=True)

    def with_spans(self, results: Iterable[Result]) -> Iterator[Result]:
        title = f"{self.name}, which finds the causes' words,"
        for result in warn_of_other_languages(results, self.languages, title):
            if isinstance(result, Analysis) and result.triplets:
                outputs = (
                    (window, self.network.encode(window)) for window in self._windows(result)
                )
                triplets = self._decoder.find_spans(result.triplets, outputs)
                yield replace(result, triplets=tuple(triplets))
            else:
                yield result

    def turn_reader(self) -> LiveReader:
        decoder = replace(self, past_only=True)._decoder
        return LiveReader(self.vocabulary, decoder, LanguageCheck(self.languages, self.name))

    def _windows(self, conversation: Conversation) -> Iterator[Window]:
        cut = past_windows if self.past_only else windows
        return cut(conversation.utterances, self.vocabulary, self.layout)

    def _submit(
        self, conversations: Iterable[Conversation], pool: ThreadPoolExecutor
    ) -> Iterator[_Step]:
        """Yield a conversation, its windows as they are submitted, and it again to mark its end."""
        for conversation in warn_of_other_languages(conversations, self.languages, self.name):
            yield conversation
            for window in self._windows(conversation):
                yield window, pool.submit(self.network.encode, window)
            yield conversation

    def decode(
        self, conversation: Conversation, outputs: Iterable[tuple[Window, EncoderOutput]]
    ) -> Analysis:
        """The analysis, given the network's outputs for all of the conversation's windows."""
        labels = [
            given_label(u) if self.gold_emotions else blank_label() for u in conversation.utterances
        ]
        triplets: list[Triplet] = []
        predict = past_predictions if self.past_only else Decoder.predictions
        for prediction in predict(self._decoder, outputs, self.gold_emotions):
            labels[prediction.utterance_id - 1] = prediction.label
            triplets += prediction.triplets
        return build_analysis(conversation, self.name, labels, triplets)


def _outputs(steps: Iterator[_Step]) -> Iterator[tuple[Window, EncoderOutput]]:
    """The outputs up to the end of the current conversation."""
    for step in steps:
        if isinstance(step, Conversation):
            return
        raise_if_cancelled()
        yield step[0], step[1].result()


def _prefetch(steps: Iterator[_Step], count: int) -> Iterator[_Step]:
    """The same steps, fetched `count` ahead so that the pool always has work."""
    queue: deque[_Step] = deque()
    for step in steps:
        queue.append(step)
        if len(queue) > count:
            yield queue.popleft()
    yield from queue
