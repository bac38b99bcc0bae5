"""Convert a recipe to TRL's settings, overriding every TRL default that differs from the paper."""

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
        **_shared_arguments(recipe, checkpoints),
        save_steps=recipe.run.checkpoint_steps,
        num_train_epochs=sft.epochs,
        per_device_train_batch_size=sft.micro_batch_size,
        gradient_accumulation_steps=_accumulation_steps(
            "sft", sft.batch_size, sft.micro_batch_size
        ),
        learning_rate=sft.learning_rate,
        weight_decay=sft.weight_decay,
        lr_scheduler_type="cosine",
        warmup_steps=sft.warmup,
        completion_only_loss=True,
        # TRL would cut off the end, which is the answer. Longer examples are removed earlier.
        max_length=sft.max_tokens,
    )


def grpo_arguments(recipe: Recipe, checkpoints: Path) -> GRPOConfig:
    """TRL's batch sizes count answers, while the paper's and the recipe's count prompts."""
    grpo = recipe.grpo
    if grpo.resample_rounds and grpo.prompts_per_rollout % process_count():
        raise InputError(
            "dynamic sampling cannot split a group between processes; make"
            f" grpo.prompts_per_rollout a multiple of their number, {process_count()}"
        )
    updates_per_rollout = grpo.prompts_per_rollout // grpo.prompts_per_update
    rollouts_per_checkpoint = math.ceil(recipe.run.checkpoint_steps / updates_per_rollout)
    answers_per_update = grpo.prompts_per_update * grpo.group_size
    return GRPOConfig(
        **_shared_arguments(recipe, checkpoints),
        # Save only between rollouts, because a checkpoint does not store the sampled answers.
        save_steps=rollouts_per_checkpoint * updates_per_rollout,
        num_train_epochs=grpo.epochs,
        num_generations=grpo.group_size,
        # With only one update per rollout, the policy ratio is always 1 and clipping has no effect.
        generation_batch_size=grpo.prompts_per_rollout * grpo.group_size,
        per_device_train_batch_size=grpo.micro_batch_size,
        gradient_accumulation_steps=_accumulation_steps(
            "grpo", answers_per_update, grpo.micro_batch_size
        ),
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
        vllm_gpu_memory_utilization=recipe.run.vllm_memory,
        vllm_max_model_length=grpo.max_prompt_tokens + recipe.prompt.max_answer_tokens,
        # TRL would reweight or mask answers to correct for vLLM's rounding. The paper does not.
        vllm_importance_sampling_correction=False,
    )


def _shared_arguments(recipe: Recipe, checkpoints: Path) -> dict[str, Any]:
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


def _accumulation_steps(stage: str, batch_size: int, micro_batch_size: int) -> int:
    steps, remainder = divmod(batch_size, micro_batch_size * process_count())
    if remainder:
        raise InputError(
            f"the batch size {batch_size} is not a multiple of {stage}.micro_batch_size"
            f" ({micro_batch_size}) times the number of processes ({process_count()});"
            " change one of them"
        )
    return steps
