"""Load and check a recipe's conversations, and convert them to training rows."""

import json
import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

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
from emoflow.reasoner.rewards import load_custom_reward
from emoflow.traces.rules import outdated_entry_faults
from emoflow.training import data
from emoflow.training import recipe as common
from emoflow.training.reasoner.recipe import Prompt, Recipe

log = logging.getLogger(__name__)

Row = dict[str, Any]
T = TypeVar("T")


class Sets(NamedTuple):
    train: data.Labelled
    held_out: dict[str, list[Analysis]]
    """`valid`, and also `test` if the recipe has it."""


def load_sets(recipe: Recipe) -> Sets:
    """Makes every check that needs no model, so that errors come before a model is loaded."""
    for name in recipe.rewards.keys() - WEIGHTS.keys():
        load_custom_reward(name)
    try:
        shared_data = common.Data(**asdict(recipe.data))
        loaded = data.load_data(shared_data)
        train, valid = loaded.train, loaded.valid
        held_out = {"valid": valid.analyses}
        if shared_data.test:
            test_sets = data.load_splits(shared_data).test.values()
            held_out["test"] = [analysis for analyses in test_sets for analysis in analyses]
        _check_cues({"train": train.analyses, **held_out}, recipe.prompt.modalities)
        if "sft" in recipe.stages:
            train = _without_sent_back(train)
            for analysis in train.analyses:
                _reasoning(analysis, recipe.prompt.style)
            if recipe.prompt.style == "appraisal":
                _warn_of_outdated_traces(train.analyses)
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


def _warn_of_outdated_traces(analyses: Sequence[Analysis]) -> None:
    if count := sum(bool(outdated_entry_faults(analysis)) for analysis in analyses):
        log.warning(
            "traces whose emotions or shifts differ from those that GRPO rewards: %d;"
            " run `emoflow traces` again, and correct the reviewed ones in `emoflow review`",
            count,
        )


def _check_cues(sets: Mapping[str, Sequence[Analysis]], modalities: prompt.Modalities) -> None:
    """Warn about a few missing cues, which is normal. Refuse the data if most are missing."""
    for name, analyses in sets.items():
        utterances = [u for analysis in analyses for u in analysis.utterances]
        for kind in prompt.cue_kinds(modalities):
            missing = sum(not u.cues.get(kind) for u in utterances)
            problem = f"data.{name}: {missing:,} of {len(utterances):,} turns have no {kind} cue"
            if 2 * missing > len(utterances):
                raise InputError(f"{problem}; add cues.{kind}, or --set prompt.modalities=T")
            if missing:
                log.warning("%s", problem)


def messages(analysis: Analysis, settings: Prompt) -> list[Any]:
    return list(prompt.messages(analysis.utterances, settings.style, settings.modalities))


def sft_row(analysis: Analysis, settings: Prompt) -> Row:
    answer = completion(_reasoning(analysis, settings.style), links_of(analysis))
    return {
        "prompt": messages(analysis, settings),
        "completion": [{"role": "assistant", "content": answer}],
    }


def grpo_row(analysis: Analysis, settings: Prompt) -> Row:
    gold = json.dumps(to_record(replace(analysis, trace=None, review=None)))
    return {"prompt": messages(analysis, settings), "gold": gold}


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
        raise InputError(
            f"{place}: its trace must have reasoning, followed by the record's triplets in a box;"
            " correct the trace or the triplets"
        )
    return parsed.reasoning


def sample_rows(rows: Sequence[T], count: int, seed: int) -> list[T]:
    return random.Random(seed).sample(rows, count) if 0 < count < len(rows) else list(rows)
