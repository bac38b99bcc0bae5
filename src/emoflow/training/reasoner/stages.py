"""Build TRL's trainer for each stage, with its training rows and its rewards."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from datasets import Dataset, disable_progress_bars
from peft import LoraConfig
from trl import SFTTrainer

from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError
from emoflow.reasoner.local import context_length, prompt_ids, stop_ids
from emoflow.reasoner.rewards import PARSED, answer_terms
from emoflow.training.reasoner.recipe import Recipe
from emoflow.training.reasoner.rows import Row, grpo_row, sample_rows, sft_row
from emoflow.training.reasoner.sampling import DynamicSamplingTrainer, ResumableTrainer

log = logging.getLogger(__name__)


def sft_trainer(
    recipe: Recipe, analyses: Sequence[Analysis], model: Any, tokenizer: Any, arguments: Any
) -> Any:
    def length(row: Row) -> int:
        return len(tokenizer.apply_chat_template(row["prompt"] + row["completion"])["input_ids"])

    limit = min(recipe.sft.max_tokens, context_length(model))
    rows = [sft_row(analysis, recipe.prompt) for analysis in analyses]
    rows = _rows_that_fit(rows, length, limit, "sft.max_tokens")
    rows = sample_rows(rows, recipe.sft.conversations, recipe.seed)
    return SFTTrainer(**_trainer_options(recipe, rows, model, tokenizer), args=arguments)


def grpo_trainer(
    recipe: Recipe, analyses: Sequence[Analysis], model: Any, tokenizer: Any, arguments: Any
) -> Any:
    def length(row: Row) -> int:
        return len(prompt_ids(tokenizer, row["prompt"]))

    grpo = recipe.grpo
    limit = min(grpo.max_prompt_tokens, context_length(model) - recipe.prompt.max_answer_tokens)
    recipe_keys = "grpo.max_prompt_tokens and prompt.max_answer_tokens"
    rows = [grpo_row(analysis, recipe.prompt) for analysis in analyses]
    rows = _rows_that_fit(rows, length, limit, recipe_keys)
    rows = sample_rows(rows, grpo.conversations, recipe.seed)
    if len(rows) < grpo.prompts_per_rollout:
        raise InputError(
            f"{len(rows)} conversations are too few for one rollout; lower grpo.prompts_per_rollout"
        )
    options = _trainer_options(recipe, rows, model, tokenizer) | {
        "args": arguments,
        "reward_funcs": reward_functions(recipe.rewards, stop_ids(model, tokenizer)),
    }
    if grpo.resample_rounds:
        return DynamicSamplingTrainer(resample_rounds=grpo.resample_rounds, **options)
    return ResumableTrainer(**options)


def reward_functions(
    weights: Mapping[str, float], stop_token_ids: set[int]
) -> list[Callable[..., Any]]:
    """One function for each reward term, and one for whether the answer parsed.

    TRL logs each function under its name. They share one cached scoring of the batch.
    """

    @lru_cache(maxsize=1)
    def score_batch(answers: tuple[tuple[str | None, str], ...]) -> list[dict[str, float]]:
        return [answer_terms(text, gold, weights) for text, gold in answers]

    def reward_function(term: str) -> Callable[..., list[float]]:
        def reward(
            completions: list[Any], completion_ids: list[list[int]], gold: list[str], **_: Any
        ) -> list[float]:
            answers = tuple(
                (messages[-1]["content"] if ids and ids[-1] in stop_token_ids else None, record)
                for messages, ids, record in zip(completions, completion_ids, gold, strict=True)
            )
            return [terms[term] for terms in score_batch(answers)]

        reward.__name__ = term
        return reward

    return [reward_function(term) for term in (*weights, PARSED)]


def _trainer_options(recipe: Recipe, rows: list[Row], model: Any, tokenizer: Any) -> dict[str, Any]:
    log.info("%s on %d conversations", recipe.stages.rpartition("+")[2].upper(), len(rows))
    disable_progress_bars()
    settings, adapter = recipe.model, None
    if settings.lora_rank:
        adapter = LoraConfig(
            task_type="CAUSAL_LM",
            r=settings.lora_rank,
            lora_alpha=settings.lora_alpha,
            target_modules="all-linear",
        )
    return {
        "model": model,
        "processing_class": tokenizer,
        "train_dataset": Dataset.from_list(rows),
        "peft_config": adapter,
    }


def _rows_that_fit(
    rows: list[Row], length: Callable[[Row], int], limit: int, recipe_keys: str
) -> list[Row]:
    kept = [row for row in rows if length(row) <= limit]
    if not kept:
        raise InputError(f"no conversation fits in {max(limit, 0):,} tokens; change {recipe_keys}")
    if len(kept) < len(rows):
        log.warning("left out conversations of over %d tokens: %d", limit, len(rows) - len(kept))
    return kept
