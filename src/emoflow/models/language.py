"""Warn of text in a language that the model was not trained on."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.spans import blank_out
from emoflow.models.manifest import PACKAGED, Header, read_manifest

log = logging.getLogger(__name__)

C = TypeVar("C", bound=Conversation)

_MULTILINGUAL_MODEL = "talk-multi"
_SAMPLE_CHARS = 2000
_MIN_BYTES = 20
_LIVE_SAMPLE_CHARS = 200
_WORD = re.compile(r"[^\W\d_]+")
_URL_OR_ADDRESS = re.compile(r"\S*(?:://|@)\S*")
_COMMON_ENGLISH_WORDS = frozenset(
    "the and you that this what with have not are it my your for of to is was we they he she can"
    " just how there but be will please thanks".split()
)


def warn_of_other_languages(
    conversations: Iterable[C], languages: Sequence[str], model: str, *, advise: bool = True
) -> Iterator[C]:
    """The same conversations, with one warning for each source that has such text.

    With `advise`, the warning suggests the multilingual model.
    """
    warned = set()
    for conversation in conversations:
        if conversation.source not in warned and (found := other_language(conversation, languages)):
            warned.add(conversation.source)
            log.warning(
                "%s: conversation %s seems to be in another language (%s), and %s covers only %s;"
                " do not trust its results there%s",
                conversation.source or "the input",
                conversation.id,
                found,
                model,
                ", ".join(languages),
                _advice(languages) if advise else "",
            )
        yield conversation


class LanguageCheck:
    """The same warning for a live conversation, which is checked once, when it has enough text."""

    def __init__(self, languages: Sequence[str], model: str) -> None:
        self._languages, self._model = tuple(languages), model
        self._sample = ""

    def add(self, utterance: Utterance) -> None:
        if len(self._sample) >= _LIVE_SAMPLE_CHARS:
            return
        self._sample += blank_out(utterance.text, utterance.skip).strip()[:_LIVE_SAMPLE_CHARS] + " "
        if len(self._sample) >= _LIVE_SAMPLE_CHARS:
            sample = Conversation(id="sample", utterances=(Utterance(id=1, text=self._sample),))
            if found := other_language(sample, self._languages):
                _warn_once(found, self._model, self._languages)


@cache
def _warn_once(found: str, model: str, languages: tuple[str, ...]) -> None:
    log.warning(
        "a live conversation seems to be in another language (%s), and %s covers only %s;"
        " do not trust its results there%s",
        found,
        model,
        ", ".join(languages),
        _advice(languages),
    )


def _advice(languages: Sequence[str]) -> str:
    covered = read_manifest(PACKAGED / _MULTILINGUAL_MODEL, Header).languages
    if set(covered) <= set(languages):
        return ""
    return f". The model {_MULTILINGUAL_MODEL} covers {', '.join(covered)}"


def other_language(conversation: Conversation, languages: Sequence[str]) -> str | None:
    """The code of the conversation's language, if it is clearly not one of `languages`."""
    utterances = conversation.utterances
    spread = utterances[:: len(utterances) // 40 + 1]
    text = " ".join(blank_out(u.text, u.skip)[: _SAMPLE_CHARS // len(spread)] for u in spread)
    words = _WORD.findall(" ".join(w for w in text.split() if not _URL_OR_ADDRESS.fullmatch(w)))
    sample = " ".join(words)
    if not languages or len(sample.encode()) < _MIN_BYTES:
        return None
    # The identifier takes half a second to load, so text that is clearly English skips it.
    if "en" in languages and sum(
        word.lower() in _COMMON_ENGLISH_WORDS for word in words
    ) > 0.15 * len(words):
        return None
    ranked = dict(_identifier().rank(sample))
    likeliest: str = next(iter(ranked))
    covered = sum(ranked.get(language, 0) for language in languages)
    return likeliest if ranked[likeliest] > 0.3 and covered < 0.01 else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
