"""People and places in English text, from a BERT name recogniser on ONNX Runtime."""

import json
import logging
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import BertWordPieceTokenizer

from emoflow.core.spans import Span
from emoflow.encoder.backbones.bert import BERT
from emoflow.encoder.graph import BaseWeights, EncoderLayers
from emoflow.models import downloads, sessions

log = logging.getLogger(__name__)

# Under the MIT licence. It was trained on the English news of CoNLL-2003.
MODEL = "dslim/bert-base-NER"
_REVISION = "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc"
_SHA256 = {
    "config.json": "a5dc77a0d60dadf5645103017f3c7b8ece4ef1b450bc1ea68e17da1d3ae7e515",
    "vocab.txt": "eeaa9875b23b04b4c54ef759d03db9d1ba1554838f8fb26c5d96fa551df93d02",
    "model.safetensors": "b04492186cfb45a64908487a17a9f8d6ddec3a403ef39db5bca688f0fa702a34",
}
_MAX_TOKENS, _OVERLAP_TOKENS = 128, 16
_ENDING = re.compile(r"(?:ing|ed|s)$")


class Entity(NamedTuple):
    """One word, and the probabilities that it is part of each kind of name."""

    span: Span
    person: float
    place: float


class Recogniser:
    """Several threads may use it at once. It keeps no text."""

    def __init__(self) -> None:
        log.info("preparing the name recogniser; its first run downloads %s (430 MB)", MODEL)
        config = json.loads(_file("config.json").read_bytes())
        weights = BaseWeights(BERT, config, _file("model.safetensors"))
        layers = EncoderLayers(weights, divisors={})
        graph = layers.graph
        scores = graph.op("Softmax", graph.linear(layers.output, *weights.layer("classifier")))
        self._session = sessions.session(graph.to_bytes({"scores": scores}))
        labels = config["label2id"]
        self._person_columns = [labels["B-PER"], labels["I-PER"]]
        self._place_columns = [labels["B-LOC"], labels["I-LOC"]]
        self._tokenizer = BertWordPieceTokenizer(
            str(_file("vocab.txt")), lowercase=False, strip_accents=False
        )
        self._tokenizer.enable_truncation(_MAX_TOKENS, stride=_OVERLAP_TOKENS)

    def is_common_word(self, word: str) -> bool:
        """Whether English writes it in lower case: true of "bill", but not of "john"."""
        word = word.lower()
        forms = (word, _ENDING.sub("", word)) if len(word) > 6 else (word,)
        return any(self._tokenizer.token_to_id(form) is not None for form in forms)

    def entities(self, text: str) -> list[Entity]:
        """Each word of the text. A word has the highest scores of its tokens."""
        # Half of an emoji becomes "?", since the tokenizer would refuse it.
        encoded = self._tokenizer.encode(text.encode(errors="replace").decode())
        tokens: defaultdict[int, list[tuple[int, int, float, float]]] = defaultdict(list)
        for window in (encoded, *encoded.overflowing):
            scores = self._session.run(None, {"ids": np.array(window.ids, np.int64)})[0][0]
            people = scores[:, self._person_columns].sum(axis=1).tolist()
            places = scores[:, self._place_columns].sum(axis=1).tolist()
            for word, (start, end), person, place in zip(
                window.word_ids, window.offsets, people, places, strict=True
            ):
                if word is not None:
                    tokens[word].append((start, end, person, place))
        entities = []
        for parts in tokens.values():
            starts, ends, people, places = zip(*parts, strict=True)
            entities.append(Entity(Span(min(starts), max(ends)), max(people), max(places)))
        return entities


@cache
def load_recogniser() -> Recogniser:
    return Recogniser()


def _file(name: str) -> Path:
    return downloads.download(MODEL, _REVISION, name, _SHA256[name])
