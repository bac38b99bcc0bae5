"""All the user's text that a summary shows passes through a presenter."""

from collections.abc import Collection, Iterator
from functools import lru_cache

from tqdm import tqdm

from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.quotes import shorten
from emoflow.core.spans import blank_out
from emoflow.summary.corpus import Corpus, Mention
from emoflow.summary.findings import Example
from emoflow.summary.naming import KeyPhrase
from emoflow.summary.phrases import tidy
from emoflow.summary.redaction import Redactor, conversation_alias

_MAX_QUOTE_CHARS = 300
_MENTIONS_CHECKED = 3


class Presenter:
    """Shows everything as it is."""

    def __init__(self, corpus: Corpus) -> None:
        self._original = lru_cache(maxsize=64)(corpus.analyses.__getitem__)

    def conversations(self, numbers: Collection[int]) -> Iterator[Analysis]:
        return map(self._original, numbers)

    def example(self, mention: Mention) -> Example:
        source, id = self._origin(mention.conversation)
        return Example(
            quote=shorten(" ".join(self._words(mention).split()), _MAX_QUOTE_CHARS),
            emotion=mention.emotion,
            source=source,
            conversation=id,
            cause_id=mention.cause_id,
            emotion_id=mention.emotion_id,
            number=mention.conversation,
        )

    def may_show(self, phrase: KeyPhrase) -> bool:
        return True

    def speaker(self, name: str) -> str:
        return name

    def role(self, name: str) -> str:
        return name

    def group(self, name: str, rank: int) -> str:
        return name

    def _origin(self, number: int) -> tuple[str | None, str]:
        analysis = self._original(number)
        return analysis.source, analysis.id

    def _words(self, mention: Mention) -> str:
        turn = self._turn(mention)
        return mention.span.of(blank_out(turn.text, turn.skip))

    def _turn(self, mention: Mention) -> Utterance:
        return self._original(mention.conversation).utterance(mention.cause_id)


class RedactingPresenter(Presenter):
    """The name recogniser is slow, so it reads only the turns that are shown."""

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._redactor = Redactor([party.name for party in corpus.turns if party.kind == "speaker"])
        self._known_names = lru_cache(maxsize=1024)(
            lambda number: self._redactor.known_names(self._original(number))
        )

    def conversations(self, numbers: Collection[int]) -> Iterator[Analysis]:
        progress = tqdm(numbers, "redacting", unit=" conversations", leave=False, disable=None)
        return (self._redactor.analysis(self._original(number), number) for number in progress)

    def may_show(self, phrase: KeyPhrase) -> bool:
        mentions = phrase.mentions[:_MENTIONS_CHECKED]
        return all(phrase.text in tidy(self._words(mention)) for mention in mentions)

    def speaker(self, name: str) -> str:
        return self._redactor.alias(name)

    def role(self, name: str) -> str:
        return self._redactor.role(name)

    def group(self, name: str, rank: int) -> str:
        return f"group {rank}" if self._redactor.is_private(name) else name

    def _origin(self, number: int) -> tuple[str | None, str]:
        return None, conversation_alias(number)

    def _words(self, mention: Mention) -> str:
        known_names = self._known_names(mention.conversation)
        return mention.span.of(self._redactor.mask_turn(self._turn(mention), known_names))
