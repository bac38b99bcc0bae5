"""Noise that real input has: conversations cut short, missing speakers, and other spellings."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from emoflow.core.conversation import Analysis
from emoflow.training.recipe import Data

# The tokenizer drops this character. Using it to delete another one keeps all span offsets valid.
_ZERO_WIDTH_SPACE = "\u200b"
_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[.,!?;:])")
_PUNCTUATION = re.compile(r"[.,!?;:…\"“”()\-–—]")
_APOSTROPHE = re.compile("['’]")


def tidy_spacing(text: str) -> str:
    """`Oh , no !` as `Oh, no!`, so that a corpus's spacing is no clue to its labels."""
    return _SPACE_BEFORE_PUNCTUATION.sub(_ZERO_WIDTH_SPACE, text)


def lower_case(text: str) -> str:
    return "".join(character.lower()[0] for character in tidy_spacing(text))


def without_punctuation(text: str) -> str:
    """Lower case with no punctuation, as a speech recogniser writes."""
    return _PUNCTUATION.sub(" ", lower_case(text))


def without_apostrophes(text: str) -> str:
    return _APOSTROPHE.sub(_ZERO_WIDTH_SPACE, without_punctuation(text))


def add_noise(analysis: Analysis, shares: Data, generator: random.Random) -> Analysis:
    if shares.cut_short and generator.random() < shares.cut_short:
        analysis = _first_turns(analysis, generator.randint(1, len(analysis.utterances)))
    if shares.unknown_roles and generator.random() < shares.unknown_roles:
        utterances = tuple(replace(utterance, role=None) for utterance in analysis.utterances)
        analysis = replace(analysis, utterances=utterances)
    if generator.random() < shares.unknown_speakers:
        utterances = tuple(replace(u, speaker=None, role=None) for u in analysis.utterances)
        analysis = replace(analysis, utterances=utterances)
    if generator.random() < shares.lower_case:
        return _respell(
            analysis, generator.choice((lower_case, without_punctuation, without_apostrophes))
        )
    return (
        _respell(analysis, tidy_spacing) if generator.random() < shares.tidy_spacing else analysis
    )


def _first_turns(analysis: Analysis, count: int) -> Analysis:
    triplets = tuple(t for t in analysis.triplets if max(t.emotion_id, t.cause_id or 0) <= count)
    return replace(analysis, utterances=analysis.utterances[:count], triplets=triplets)


def _respell(analysis: Analysis, spell: Callable[[str], str]) -> Analysis:
    return replace(
        analysis,
        utterances=tuple(replace(u, text=spell(u.text)) for u in analysis.utterances),
        triplets=tuple(replace(triplet, span_text=None) for triplet in analysis.triplets),
    )
