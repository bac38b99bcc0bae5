"""Utterances as tokens. A long one is cut into pieces, each of which the model reads as a turn."""

import html
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, normalizers

from emoflow.core.conversation import Utterance
from emoflow.core.spans import blank_out
from emoflow.encoder.backbones.backbone import Backbone
from emoflow.encoder.emoji_names import may_have_emoji, replace_emoji_with_names
from emoflow.formats.messages import AGENT, CUSTOMER

_SURROGATE = re.compile("[\ud800-\udfff]")
_ENTITY = re.compile(r"&#?\w{2,8};")
_SENTENCE_END = re.compile(r"[.!?…。！？\n]")
_REPLACEMENTS = {"[’‘`´]": "'", "[“”]": '"', "[\u200b\u200e\u200f\ufeff]": "", r"\s+": " "}


@dataclass(frozen=True, slots=True)
class Piece:
    utterance: Utterance
    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]
    """Each token's (start, end) in the utterance's text."""


class Vocabulary:
    """The base model's tokenizer, set up so that no text can produce a special token."""

    def __init__(self, path: Path, backbone: Backbone) -> None:
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # A separator token that someone typed is plain text, and must not end the turn.
        tokenizer.encode_special_tokens = True
        # Cleaning is left to the tokenizer because it keeps offsets into the original text.
        steps = [
            *_replacing(_REPLACEMENTS),
            normalizers.NFKC(),
            *_replacing(backbone.text_replacements),
            normalizers.Strip(left=False),
        ]
        if tokenizer.normalizer is not None:
            steps.append(tokenizer.normalizer)
        tokenizer.normalizer = normalizers.Sequence(steps)
        self._tokenizer = tokenizer
        self.start, self.separator = tokenizer.encode("").ids
        masks = map(tokenizer.token_to_id, backbone.mask_tokens)
        self.mask: int | None = next((id for id in masks if id is not None), None)
        self.speaker_tags = [self._tag(letter) for letter in string.ascii_uppercase]
        self.unknown_speaker_tag = self._tag("?")
        self.turn_overhead = 1 + max(map(len, [*self.speaker_tags, self.unknown_speaker_tag]))
        self.role_tags = {role: self.ids(f" {role}") for role in (CUSTOMER, AGENT)}

    def _tag(self, name: str) -> list[int]:
        return self.ids(f"{name}:")

    def ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def pieces(
        self, utterances: Sequence[Utterance], max_tokens: int, *, emoji_names: bool = False
    ) -> Iterator[Piece]:
        """Every token of every utterance, once and in order. A blank utterance has no piece."""
        for utterance in utterances:
            text = _text_for_model(utterance)
            names_emoji = emoji_names and may_have_emoji(text)
            text, origins = replace_emoji_with_names(text) if names_emoji else (text, None)
            # With a space before it, the first word is the token that it would be after a tag.
            encoding = self._tokenizer.encode(" " + text, add_special_tokens=False)
            ids = np.array(encoding.ids, dtype=np.int32)
            offsets = np.maximum(np.array(encoding.offsets, dtype=np.int32) - 1, 0)
            first = 0
            while first < len(ids):
                stop = _piece_end(text, offsets, first, max_tokens)
                own = offsets[first:stop]
                if names_emoji:
                    own = _original_offsets(own, len(text), origins)
                yield Piece(utterance, ids[first:stop], own)
                first = stop


def _replacing(replacements: Mapping[str, str]) -> list[normalizers.Normalizer]:
    return [normalizers.Replace(Regex(old), new) for old, new in replacements.items()]


def _original_offsets(
    offsets: NDArray[np.int32], length: int, origins: NDArray[np.int32] | None
) -> NDArray[np.int32]:
    """Offsets into a text with emoji names, as offsets into the utterance.

    A token with an empty range gets one character, even with no emoji: models were trained so.
    """
    firsts = np.minimum(offsets[:, 0], length - 1)
    lasts = np.maximum(offsets[:, 1] - 1, firsts)
    if origins is None:
        return np.stack([firsts, lasts + 1], axis=1)
    return np.stack([origins[firsts, 0], origins[lasts, 1]], axis=1)


def _text_for_model(utterance: Utterance) -> str:
    """The cleaned text. It has the length of the original, so offsets stay valid."""
    text = blank_out(utterance.text, utterance.skip)
    # Zero-width spaces keep the length, and the tokenizer drops them.
    text = _ENTITY.sub(lambda found: html.unescape(found[0]).ljust(len(found[0]), "\u200b"), text)
    # An export that truncates messages can leave half of an emoji, which is not valid Unicode.
    return _SURROGATE.sub("\ufffd", text)


def _piece_end(text: str, offsets: NDArray[np.int32], first: int, max_tokens: int) -> int:
    """The end of the piece that starts at token `first`: after a sentence or else a word."""
    limit = first + max_tokens
    if limit >= len(offsets):
        return len(offsets)
    between_words = None
    for stop in range(limit, first + max_tokens // 4, -1):
        ending = text[offsets[stop - 1, 0] : offsets[stop, 0]]
        if ending[-1:].isspace() or ending.endswith(("。", "！", "？")):
            if _SENTENCE_END.search(ending):
                return stop
            between_words = between_words or stop
    return between_words or limit
