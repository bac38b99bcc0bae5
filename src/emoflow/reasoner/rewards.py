"""The rewards for an LLM's answer: ECFlow's nine, and any custom ones."""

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
    """The nine reward terms, the custom ones named in `weights`, and whether the answer parsed.

    `text` is None if the answer was cut off. An answer that does not parse scores 0 on every term.
    """
    gold, parsed = _parse_gold(gold_record), parse_answer(text or "")
    links = parsed.links if parsed else None
    terms = reward_terms(gold.speakers, Answer.of(gold).links, links)
    for name in weights:
        if name not in WEIGHTS:
            value = load_custom_reward(name)(text, list(links), gold) if links is not None else 0.0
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
    """The reward function for verl. It returns the total as `score`, and each term.

    Its arguments come from the rows that `emoflow verl` writes.
    """
    weights_json = (extra_info or {}).get("weights")
    weights = json.loads(weights_json) if weights_json else WEIGHTS
    terms = answer_terms(solution_str, ground_truth, weights)
    return {"score": total_reward(terms, weights), **terms}


@cache
def load_custom_reward(name: str) -> Callable[..., Any]:
    """Import the function named by `module:function`. The module may be in the current folder."""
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
        raise InputError(f"the reward {name} is not a function; give it as module:function")
    return function


@lru_cache(maxsize=256)
def _parse_gold(record: str) -> Analysis:
    gold = from_record(json.loads(record))
    if not isinstance(gold, Analysis):
        raise InputError('the ground truth has no labels; give a record with "triplets"')
    return gold
