"""A recipe as TRL's settings. Each of TRL's defaults that differs from the paper is set here."""

import math
import os
from pathlib import Path
from typing import Any

import torch
from trl import GRPOConfig, SFTConfig

from emoflow.core.errors import InputError
from emoflow.training.hardware import choose_device, choose_dtype
from emoflow.training.reasoner.recipe import Recipe


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def sft_arguments(recipe: Recipe, checkpoints: Path) -> SFTConfig:
    sft = recipe.sft
    return SFTConfig(
        **_common(recipe, checkpoints),
        save_steps=recipe.run.checkpoint_steps,
        num_train_epochs=sft.epochs,
        per_device_train_batch_size=sft.micro_batch_size,
        gradient_accumulation_steps=_accumulation("sft", sft.batch_size, sft.micro_batch_size),
        learning_rate=sft.learning_rate,
        weight_decay=sft.weight_decay,
        lr_scheduler_type="cosine",
        warmup_steps=sft.warmup,
        completion_only_loss=True,
        # TRL cuts the end, which is the answer. Longer examples never reach it.
        max_length=sft.max_tokens,
    )


def grpo_arguments(recipe: Recipe, checkpoints: Path) -> GRPOConfig:
    """TRL's batch sizes count answers, and the paper's count prompts."""
    grpo = recipe.grpo
    if grpo.resample_rounds and grpo.prompts_per_rollout % process_count():
        raise InputError(
            f"dynamic sampling keeps each group in one of the {process_count()} processes;"
            " make grpo.prompts_per_rollout a multiple of that"
        )
    updates = grpo.prompts_per_rollout // grpo.prompts_per_update
    answers = grpo.prompts_per_update * grpo.group_size
    return GRPOConfig(
        **_common(recipe, checkpoints),
        # Only between rollouts: a checkpoint does not hold the answers that are in use.
        save_steps=updates * math.ceil(recipe.run.checkpoint_steps / updates),
        num_train_epochs=grpo.epochs,
        num_generations=grpo.group_size,
        # With one update a rollout, the ratio would always be 1 and clipping would do nothing.
        generation_batch_size=grpo.prompts_per_rollout * grpo.group_size,
        per_device_train_batch_size=grpo.micro_batch_size,
        gradient_accumulation_steps=_accumulation("grpo", answers, grpo.micro_batch_size),
        learning_rate=grpo.learning_rate,
        weight_decay=grpo.weight_decay,
        lr_scheduler_type="constant",
        loss_type=grpo.loss,
        epsilon=grpo.clip_low,
        epsilon_high=grpo.clip_high,
        beta=grpo.kl,
        temperature=grpo.temperature,
        max_completion_length=recipe.prompt.max_answer_tokens,
        reward_weights=[*recipe.rewards.values(), 0.0],
        disable_dropout=True,
        use_vllm=grpo.vllm,
        vllm_mode="colocate",
        vllm_max_model_length=grpo.max_prompt_tokens + recipe.prompt.max_answer_tokens,
        # TRL would also reweigh or mask each answer by vLLM's rounding, which the paper does not.
        vllm_importance_sampling_correction=False,
    )


def _common(recipe: Recipe, checkpoints: Path) -> dict[str, Any]:
    device = choose_device(recipe.run.device)
    return {
        "output_dir": str(checkpoints),
        "seed": recipe.seed,
        "use_cpu": device.type == "cpu",
        "bf16": choose_dtype(recipe.run.precision, device) == torch.bfloat16,
        "activation_checkpointing": recipe.run.recompute_activations,
        "optim": "adamw_torch",
        "logging_steps": 1,
        "save_total_limit": 1,
        "report_to": "none",
        "dataloader_pin_memory": device.type == "cuda",
    }


def _accumulation(stage: str, size: int, micro_size: int) -> int:
    steps, left = divmod(size, micro_size * process_count())
    if left:
        raise InputError(
            f"an update of {size} does not split into {stage}.micro_batch_size = {micro_size} on"
            f" each of {process_count()} processes; change one of them"
        )
    return steps
