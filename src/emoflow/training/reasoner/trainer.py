"""Run a reasoner's recipe, and write its model folder."""

import gc
import hashlib
import json
import logging
import shutil
from pathlib import Path
from typing import Any

import msgspec
import torch
from msgspec.structs import replace
from transformers import ProgressCallback

from emoflow.core.errors import InputError
from emoflow.extras import require
from emoflow.models.manifest import MANIFEST_FILE
from emoflow.reasoner.folder import CONFIG_FILE, LlmFolder
from emoflow.reasoner.local import LocalLlm, load_pretrained
from emoflow.storage import replacing
from emoflow.training import progress
from emoflow.training.reasoner.arguments import grpo_arguments, sft_arguments
from emoflow.training.reasoner.curves import METRICS_FILE, reward_by_epoch
from emoflow.training.reasoner.recipe import TINY, Recipe, Run, load_recipe
from emoflow.training.reasoner.rows import Sets, grpo_row, sft_row
from emoflow.training.reasoner.saving import write_folder
from emoflow.training.reasoner.scoring import llm_scores
from emoflow.training.reasoner.stages import grpo_trainer, sft_trainer
from emoflow.training.reasoner.tiny import tiny_model
from emoflow.training.recipe_file import RECIPE_FILE

log = logging.getLogger(__name__)

SFT_FOLDER = "sft"
SCORES_FILE = "scores.json"


def train(recipe: Recipe, sets: Sets, folder: Path) -> dict[str, Any] | None:
    """Run or resume the recipe. Returns the scores in the main process, and None in the others."""
    if (folder / SCORES_FILE).exists():
        raise InputError(f"{folder} already holds a model; choose another folder with -o")
    has_grpo = "grpo" in recipe.stages
    # Check the last stage's settings now, so that a mistake does not waste the first stage.
    arguments = (grpo_arguments if has_grpo else sft_arguments)(recipe, folder)
    if has_grpo and recipe.grpo.vllm:
        require("vllm", "grpo.vllm = true")
    start, is_done = recipe.start_from, _is_done(recipe, folder)
    if recipe.stages == "sft+grpo":
        sft_recipe = replace(recipe, name=f"{recipe.name}-sft", stages="sft", paper={})
        if not is_done and not _is_done(sft_recipe, folder / SFT_FOLDER):
            _run_stage(sft_recipe, sets, start, folder / SFT_FOLDER)
        start = str(folder / SFT_FOLDER)
    if not is_done:
        _run_stage(recipe, sets, start, folder)
    if arguments.process_index:
        return None

    result: dict[str, Any] = {"model": str(folder)}
    if recipe.run.score_before and (start or recipe.model.base != TINY):
        before = _load_llm(recipe, start)
        result["valid_before"] = llm_scores(before, sets.held_out["valid"], recipe)
        del before
    trained = _load_llm(recipe, str(folder))
    result |= {name: llm_scores(trained, gold, recipe) for name, gold in sets.held_out.items()}
    if has_grpo:
        result["reward_by_epoch"] = reward_by_epoch(folder)
    if recipe.paper:
        result["quoted_from_the_paper"] = recipe.paper
    with replacing(folder / SCORES_FILE) as draft:
        draft.write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")
    return result


def _load_llm(recipe: Recipe, folder: str) -> LocalLlm:
    name, revision = recipe.source(folder)
    return LocalLlm(name, name, use_gpu=recipe.run.device != "cpu", revision=revision)


def _is_done(recipe: Recipe, folder: Path) -> bool:
    """Whether the folder holds this recipe's finished model. Raises if it holds another model."""
    if (folder / MANIFEST_FILE).exists():
        LlmFolder.open(folder)
        if replace(load_recipe(folder / RECIPE_FILE), run=recipe.run) == recipe:
            return True
    elif not (folder / CONFIG_FILE).exists() or (folder / progress.CHECKPOINTS).exists():
        return False
    raise InputError(f"{folder} already holds another model; choose another folder with -o")


def _settings_to_resume(recipe: Recipe) -> dict[str, Any]:
    """The settings that must not change between a checkpoint and the run that resumes it."""
    settings: dict[str, Any] = msgspec.to_builtins(replace(recipe, run=Run()))
    # Version 0.1.0 did not have these keys, and its checkpoints must still resume.
    del settings["run"]["vllm_memory"]
    if not recipe.grpo.fresh:
        del settings["grpo"]["fresh"]
    return settings


def _run_stage(recipe: Recipe, sets: Sets, start: str, folder: Path) -> None:
    """Run the recipe's last stage, starting from the folder `start` or else from the base model."""
    is_sft, checkpoints = recipe.stages == "sft", folder / progress.CHECKPOINTS
    arguments = (sft_arguments if is_sft else grpo_arguments)(recipe, checkpoints)
    parent = LlmFolder.open(Path(start)) if start else None
    rows = [(sft_row if is_sft else grpo_row)(a, recipe.prompt) for a in sets.train.analyses]
    run_inputs = (_settings_to_resume(recipe), rows, parent and parent.digest)
    run_digest = hashlib.sha256(msgspec.json.encode(run_inputs)).hexdigest()
    checkpoint = progress.last_checkpoint(checkpoints, run_digest)
    if checkpoint:
        log.info("resuming from %s", checkpoint)

    if not start and recipe.model.base == TINY:
        turns = (m for row in rows for m in row["prompt"] + row.get("completion", []))
        model, tokenizer = tiny_model((message["content"] for message in turns), recipe.seed)
    else:
        name, revision = recipe.source(start)
        # Trained weights stay in fp32, because bf16 would round a step of 1e-6 to zero.
        dtype = torch.bfloat16 if arguments.bf16 and recipe.model.lora_rank else torch.float32
        model, tokenizer = load_pretrained(name, revision=revision, dtype=dtype)
    torch.manual_seed(recipe.seed)
    build_trainer = sft_trainer if is_sft else grpo_trainer
    trainer = build_trainer(recipe, sets.train.analyses, model, tokenizer, arguments)
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(progress.Progress(folder / METRICS_FILE))
    if trainer.is_world_process_zero():
        progress.save_run_digest(checkpoints, run_digest)
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))

    # Training turns the key-value cache off. If saved that way, a server would not use it.
    model.config.use_cache = True
    trainer.save_model(str(checkpoints / "last"))
    if trainer.is_world_process_zero():
        write_folder(recipe, sets, parent, checkpoints / "last", folder)
        shutil.rmtree(checkpoints)
    trainer.accelerator.wait_for_everyone()
    del trainer, model
    gc.collect()
    torch.cuda.empty_cache()
