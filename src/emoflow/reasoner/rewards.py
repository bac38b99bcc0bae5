"""The rewards of an LLM's answer: core's nine, and any of the user's own."""

import importlib
import json
import math
import sys
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError, short_repr
from emoflow.core.record import from_record
from emoflow.core.rewards import WEIGHTS, reward_terms, total_reward
from emoflow.reasoner.answer import parse_answer

PARSED = "parsed"


def answer_terms(
    text: str | None, gold_record: str, weights: Mapping[str, float]
) -> dict[str, float]:
    """The nine terms, the user's own that `weights` names, and whether the answer parsed.

    `text` is None for an answer that was cut off. One that does not parse scores 0 on every term.
    """
    gold, parsed = _gold(gold_record), parse_answer(text or "")
    links = parsed.links if parsed else None
    terms = reward_terms(gold.speakers, Answer.of(gold).links, links)
    for name in weights:
        if name not in WEIGHTS:
            value = own_reward(name)(text, list(links), gold) if links is not None else 0.0
            if not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(
                    f"the reward {name} gave {short_repr(value)}; return a finite number"
                )
            terms[name] = float(value)
    return terms | {PARSED: float(parsed is not None)}


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str,
    extra_info: Mapping[str, Any] | None = None,
    **_: Any,
) -> dict[str, float]:
    """verl's reward function, for the rows that `emoflow verl` writes: `score`, and each term."""
    given = (extra_info or {}).get("weights")
    weights = json.loads(given) if given else WEIGHTS
    terms = answer_terms(solution_str, ground_truth, weights)
    return {"score": total_reward(terms, weights), **terms}


@cache
def own_reward(name: str) -> Callable[..., Any]:
    """The function that `module:function` names. The module may lie in the current folder."""
    module, _, attribute = name.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        function: Callable[..., Any] = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(
            f"the reward {name} cannot be loaded ({error}); put its module in the current folder"
            " or on PYTHONPATH"
        ) from None
    if not callable(function):
        raise InputError(f"the reward {name} is not a function; name one")
    return function


@lru_cache(maxsize=256)
def _gold(record: str) -> Analysis:
    gold = from_record(json.loads(record))
    if not isinstance(gold, Analysis):
        raise InputError('the ground truth has no labels; give a record with "triplets"')
    return gold
