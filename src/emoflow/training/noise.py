"""Training conversations as users may bring them: unfinished, unnamed, or spelled otherwise."""

import random
import re
from collections.abc import Callable
from dataclasses import replace

from emoflow.core.conversation import Analysis
from emoflow.training.recipe import Data

# The tokenizer drops this character. In the place of another, it keeps every span where it was.
_NOTHING = "\u200b"
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,!?;:])")
_MARK = re.compile(r"[.,!?;:…\"“”()\-–—]")
_APOSTROPHE = re.compile("['’]")


def tidy(text: str) -> str:
    """`Oh , no !` as `Oh, no!`, so that a corpus's spacing is no clue to its labels."""
    return _SPACE_BEFORE_MARK.sub(_NOTHING, text)


def lowered(text: str) -> str:
    return "".join(character.lower()[0] for character in tidy(text))


def spoken(text: str) -> str:
    """As a speech recogniser writes."""
    return _MARK.sub(" ", lowered(text))


def hasty(text: str) -> str:
    return _APOSTROPHE.sub(_NOTHING, spoken(text))


def varied(analysis: Analysis, shares: Data, generator: random.Random) -> Analysis:
    if shares.cut_short and generator.random() < shares.cut_short:
        analysis = _first_turns(analysis, generator.randint(1, len(analysis.utterances)))
    if shares.unknown_roles and generator.random() < shares.unknown_roles:
        utterances = tuple(replace(utterance, role=None) for utterance in analysis.utterances)
        analysis = replace(analysis, utterances=utterances)
    if generator.random() < shares.unknown_speakers:
        utterances = tuple(replace(u, speaker=None, role=None) for u in analysis.utterances)
        analysis = replace(analysis, utterances=utterances)
    if generator.random() < shares.lower_case:
        return _spelled(analysis, generator.choice((lowered, spoken, hasty)))
    return _spelled(analysis, tidy) if generator.random() < shares.tidy_spacing else analysis


def _first_turns(analysis: Analysis, count: int) -> Analysis:
    triplets = tuple(t for t in analysis.triplets if max(t.emotion_id, t.cause_id or 0) <= count)
    return replace(analysis, utterances=analysis.utterances[:count], triplets=triplets)


def _spelled(analysis: Analysis, spell: Callable[[str], str]) -> Analysis:
    return replace(
        analysis,
        utterances=tuple(replace(u, text=spell(u.text)) for u in analysis.utterances),
        triplets=tuple(replace(triplet, span_text=None) for triplet in analysis.triplets),
    )
