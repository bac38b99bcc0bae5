"""Build TRL's trainer for each stage, with its training rows and its rewards."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, disable_progress_bars
from peft import LoraConfig
from trl import SFTTrainer

from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError
from emoflow.reasoner.local import context_length, prompt_ids, stop_ids
from emoflow.reasoner.rewards import PARSED, answer_terms
from emoflow.training.reasoner.memory import check_vllm_memory
from emoflow.training.reasoner.recipe import Recipe, load_recipe
from emoflow.training.reasoner.rows import Row, grpo_row, load_sets, messages, sample_rows, sft_row
from emoflow.training.reasoner.sampling import DynamicSamplingTrainer, ResumableTrainer
from emoflow.training.recipe_file import RECIPE_FILE

log = logging.getLogger(__name__)


def sft_trainer(
    recipe: Recipe, analyses: Sequence[Analysis], model: Any, tokenizer: Any, arguments: Any
) -> Any:
    rows = [sft_row(a, recipe.prompt) for a in _sft_sample(recipe, analyses, model, tokenizer)]
    return SFTTrainer(**_trainer_options(recipe, rows, model, tokenizer), args=arguments)


def grpo_trainer(
    recipe: Recipe, analyses: Sequence[Analysis], model: Any, tokenizer: Any, arguments: Any
) -> Any:
    def length(analysis: Analysis) -> int:
        return len(prompt_ids(tokenizer, messages(analysis, recipe.prompt)))

    grpo, answer_tokens = recipe.grpo, recipe.prompt.max_answer_tokens
    if grpo.fresh:
        analyses = _unseen_in_sft(analyses, model, tokenizer)
    limit = min(grpo.max_prompt_tokens, context_length(model) - answer_tokens)
    recipe_keys = "grpo.max_prompt_tokens and prompt.max_answer_tokens"
    analyses = _those_that_fit(analyses, length, limit, recipe_keys)
    analyses = sample_rows(analyses, grpo.conversations, recipe.seed)
    rows = [grpo_row(analysis, recipe.prompt) for analysis in analyses]
    # vLLM refuses to start with a length that is greater than the model's context.
    arguments.vllm_max_model_length = limit + answer_tokens
    if grpo.vllm and arguments.device.type == "cuda":
        gpu_bytes = torch.cuda.get_device_properties(arguments.device).total_memory
        check_vllm_memory(model, limit + answer_tokens, recipe.run.vllm_memory, gpu_bytes)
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
                (turns[-1]["content"] if ids and ids[-1] in stop_token_ids else None, record)
                for turns, ids, record in zip(completions, completion_ids, gold, strict=True)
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


def _sft_sample(
    recipe: Recipe, analyses: Sequence[Analysis], model: Any, tokenizer: Any
) -> list[Analysis]:
    def length(analysis: Analysis) -> int:
        row = sft_row(analysis, recipe.prompt)
        return len(tokenizer.apply_chat_template(row["prompt"] + row["completion"])["input_ids"])

    limit = min(recipe.sft.max_tokens, context_length(model))
    analyses = _those_that_fit(analyses, length, limit, "sft.max_tokens")
    return sample_rows(analyses, recipe.sft.conversations, recipe.seed)


def _unseen_in_sft(analyses: Sequence[Analysis], model: Any, tokenizer: Any) -> list[Analysis]:
    """A model folder holds no conversation, so SFT's sample is drawn again from its recipe."""

    def texts(analysis: Analysis) -> tuple[str, ...]:
        return tuple(utterance.text for utterance in analysis.utterances)

    file = Path(model.name_or_path, RECIPE_FILE)
    sft = load_recipe(file) if file.is_file() else None
    if sft is None or sft.stages != "sft":
        raise InputError(
            f"{file.parent} is not the result of an SFT recipe; --set grpo.fresh=false"
        )
    seen = set(map(texts, _sft_sample(sft, load_sets(sft).train.analyses, model, tokenizer)))
    unseen = [analysis for analysis in analyses if texts(analysis) not in seen]
    if not unseen:
        raise InputError("SFT trained on every conversation; --set grpo.fresh=false")
    return unseen


def _those_that_fit(
    analyses: Sequence[Analysis], length: Callable[[Analysis], int], limit: int, recipe_keys: str
) -> list[Analysis]:
    kept = [analysis for analysis in analyses if length(analysis) <= limit]
    if not kept:
        raise InputError(f"no conversation fits in {max(limit, 0):,} tokens; change {recipe_keys}")
    if dropped := len(analyses) - len(kept):
        log.warning("left out conversations of over %d tokens: %d", limit, dropped)
    return kept
