"""A recipe's conversations, checked for what it needs of them, and as rows to train on."""

import json
import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec.structs import asdict

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError, short_repr
from emoflow.core.record import to_record
from emoflow.core.rewards import WEIGHTS
from emoflow.core.trace import Trace
from emoflow.reasoner import prompt
from emoflow.reasoner.answer import completion, parse_answer
from emoflow.reasoner.rewards import own_reward
from emoflow.training import data
from emoflow.training import recipe as common
from emoflow.training.reasoner.recipe import Prompt, Recipe

log = logging.getLogger(__name__)

Row = dict[str, Any]


class Sets(NamedTuple):
    train: data.Labelled
    held_out: dict[str, list[Analysis]]
    """`valid`, and `test` where the recipe has one."""


def load_sets(recipe: Recipe) -> Sets:
    """All that can be refused without a model is refused here."""
    for name in recipe.rewards.keys() - WEIGHTS.keys():
        own_reward(name)
    try:
        named = common.Data(**asdict(recipe.data))
        loaded = data.load_data(named)
        train, valid = loaded.train, loaded.valid
        held_out = {"valid": valid.analyses}
        if named.test:
            held_out["test"] = [a for found in data.load_splits(named).test.values() for a in found]
        _check_cues({"train": train.analyses, **held_out}, recipe.prompt.modalities)
        if "sft" in recipe.stages:
            train = _without_sent_back(train)
            for analysis in train.analyses:
                _reasoning(analysis, recipe.prompt.style)
    except InputError as error:
        if not recipe.needs:
            raise
        raise InputError(f"{error}. The recipe needs {'; '.join(recipe.needs.values())}") from None
    return Sets(train, held_out)


def _without_sent_back(train: data.Labelled) -> data.Labelled:
    kept = [a for a in train.analyses if review.status(a) != review.REGENERATE]
    if not kept:
        raise InputError("a reviewer sent back every trace; run `emoflow traces` again")
    if dropped := len(train.analyses) - len(kept):
        log.warning("left out traces that a reviewer sent back: %d", dropped)
    return train._replace(analyses=kept)


def _check_cues(sets: Mapping[str, Sequence[Analysis]], modalities: prompt.Modalities) -> None:
    """A few clips are always missing. With half of them gone, the run is not the one it names."""
    for name, analyses in sets.items():
        utterances = [u for analysis in analyses for u in analysis.utterances]
        for kind in prompt.cue_kinds(modalities):
            lacking = sum(not u.cues.get(kind) for u in utterances)
            problem = f"data.{name}: {lacking:,} of {len(utterances):,} turns have no {kind} cue"
            if 2 * lacking > len(utterances):
                raise InputError(f"{problem}; add cues.{kind}, or --set prompt.modalities=T")
            if lacking:
                log.warning("%s", problem)


def messages(analysis: Analysis, asked: Prompt) -> list[Any]:
    return list(prompt.messages(analysis.utterances, asked.style, asked.modalities))


def sft_row(analysis: Analysis, asked: Prompt) -> Row:
    answer = completion(_reasoning(analysis, asked.style), links_of(analysis))
    return {
        "prompt": messages(analysis, asked),
        "completion": [{"role": "assistant", "content": answer}],
    }


def grpo_row(analysis: Analysis, asked: Prompt) -> Row:
    gold = json.dumps(to_record(replace(analysis, trace=None, review=None)))
    return {"prompt": messages(analysis, asked), "gold": gold}


def _reasoning(analysis: Analysis, style: prompt.Style) -> str:
    if style == "direct":
        return ""
    place = f"{analysis.source}: conversation {short_repr(analysis.id)}"
    trace = Trace.of(analysis.trace)
    if trace is None or trace.style != style:
        raise InputError(
            f"{place} has no trace in the {style} style; write them with `emoflow traces`"
        )
    parsed = parse_answer(trace.text)
    if parsed is None or not parsed.reasoning or sorted(parsed.links) != links_of(analysis):
        raise InputError(f"{place}: its trace must reason, then box its triplets; correct one")
    return parsed.reasoning


def drawn(rows: Sequence[Row], count: int, seed: int) -> list[Row]:
    return random.Random(seed).sample(rows, count) if 0 < count < len(rows) else list(rows)
