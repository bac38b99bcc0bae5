"""Export a recipe's GRPO stage to verl, as Parquet files and a launch script."""

import io
import json
import logging
import math
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arro3.io import infer_json_schema, read_json, write_parquet

from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError
from emoflow.storage import replacing
from emoflow.training.reasoner.recipe import Recipe
from emoflow.training.reasoner.rows import grpo_row, load_sets, sample_rows

log = logging.getLogger(__name__)

SCRIPT_FILE = "launch.sh"
_LOSSES = {"grpo": "seq-mean-token-mean", "dapo": "token-mean"}
_SCRIPT_START = """\
#!/usr/bin/env bash
# Every node needs verl, and emoflow with no extra, because their versions of PyTorch conflict.
# Arguments such as trainer.nnodes=2 go to verl.
here=$(cd "$(dirname "$0")" && pwd)
export RAY_USAGE_STATS_ENABLED=0
"""


def export(recipe: Recipe, folder: Path) -> Path:
    """Write the files, and return the script's path."""
    if recipe.stages != "grpo":
        raise InputError(
            "only a GRPO stage can be exported to verl; train the SFT recipe first, then add"
            " --set stages=grpo --set start_from=DIR"
        )
    sets = load_sets(recipe)
    train = sample_rows(_rows(sets.train.analyses, recipe), recipe.grpo.conversations, recipe.seed)
    _warn_of_differences(recipe, len(train))
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("train", train), ("valid", _rows(sets.held_out["valid"], recipe))):
        with replacing(folder / f"{name}.parquet") as draft:
            _write_parquet(rows, draft)
    lines = [
        shlex.quote(f"{key}={json.dumps(value, ensure_ascii=False)}")
        for key, value in settings(recipe).items()
    ]
    command = " \\\n  ".join(
        [
            "exec python3 -m verl.trainer.main_ppo",
            "data.train_files=\"'$here/train.parquet'\"",
            "data.val_files=\"'$here/valid.parquet'\"",
            "trainer.default_local_dir=\"'$here/checkpoints'\"",
            *lines,
            '"$@"',
        ]
    )
    with replacing(folder / SCRIPT_FILE) as draft:
        draft.write_text(f"{_SCRIPT_START}{command}\n", encoding="utf-8", newline="\n")
    (folder / SCRIPT_FILE).chmod(0o755)
    return folder / SCRIPT_FILE


def _warn_of_differences(recipe: Recipe, row_count: int) -> None:
    if row_count < recipe.grpo.prompts_per_rollout:
        log.warning(
            "verl will fail: %d conversations are too few for one rollout;"
            " lower grpo.prompts_per_rollout",
            row_count,
        )
    if recipe.model.revision != "main" and not recipe.start_from:
        log.warning("verl ignores model.revision; download it, and give its folder as model.base")
    if recipe.grpo.fresh:
        log.warning("the export ignores grpo.fresh, so it may hold conversations that SFT used")


def _write_parquet(rows: Sequence[dict[str, Any]], path: Path) -> None:
    lines = "\n".join(map(json.dumps, rows)).encode()
    batches = read_json(io.BytesIO(lines), infer_json_schema(io.BytesIO(lines)))
    write_parquet(batches, path, compression="snappy")


def _rows(analyses: Sequence[Analysis], recipe: Recipe) -> list[dict[str, Any]]:
    return [
        {
            "data_source": "emoflow",
            "prompt": row["prompt"],
            "ability": "emotion-cause",
            "reward_model": {"style": "rule", "ground_truth": row["gold"]},
            "extra_info": {"index": index, "weights": json.dumps(recipe.rewards)},
        }
        for index, row in enumerate(grpo_row(analysis, recipe.prompt) for analysis in analyses)
    ]


def settings(recipe: Recipe) -> dict[str, Any]:
    """The recipe's settings under verl 0.9's names. verl's batch sizes also count prompts."""
    grpo, start = recipe.grpo, recipe.start_from
    # One of verl's steps is a whole rollout.
    rollouts_per_checkpoint = math.ceil(
        recipe.run.checkpoint_steps * grpo.prompts_per_update / grpo.prompts_per_rollout
    )
    sections: dict[str, dict[str, Any]] = {
        "algorithm": {
            "adv_estimator": "grpo",
            "use_kl_in_reward": False,
            "filter_groups.enable": bool(grpo.resample_rounds),
        },
        "data": {
            "train_batch_size": grpo.prompts_per_rollout,
            "max_prompt_length": grpo.max_prompt_tokens,
            "max_response_length": recipe.prompt.max_answer_tokens,
            "filter_overlong_prompts": True,
            "seed": recipe.seed,
        },
        "actor_rollout_ref.model": {
            "path": str(Path(start).resolve()) if start else recipe.model.base,
            "lora_rank": recipe.model.lora_rank,
            "lora_alpha": recipe.model.lora_alpha,
        },
        "actor_rollout_ref.actor": {
            "optim.lr": grpo.learning_rate,
            "optim.weight_decay": grpo.weight_decay,
            "ppo_mini_batch_size": grpo.prompts_per_update,
            "ppo_micro_batch_size_per_gpu": grpo.micro_batch_size,
            "clip_ratio_low": grpo.clip_low,
            "clip_ratio_high": grpo.clip_high,
            "loss_agg_mode": _LOSSES[grpo.loss],
            "use_kl_loss": bool(grpo.kl),
            "kl_loss_coef": grpo.kl,
        },
        "actor_rollout_ref.rollout": {
            "name": "vllm",
            "n": grpo.group_size,
            "temperature": grpo.temperature,
            "log_prob_micro_batch_size_per_gpu": grpo.micro_batch_size,
        },
        "actor_rollout_ref.ref": {"log_prob_micro_batch_size_per_gpu": grpo.micro_batch_size},
        "reward.custom_reward_function": {"path": "pkg://emoflow", "name": "compute_score"},
        "trainer": {
            "project_name": "emoflow",
            "experiment_name": recipe.name,
            "total_epochs": grpo.epochs,
            # By default verl never saves, validates only before training, and deletes nothing.
            "save_freq": rollouts_per_checkpoint,
            "test_freq": rollouts_per_checkpoint,
            "max_actor_ckpt_to_keep": 1,
            # By default verl also sends its logs to a hosted service.
            "logger": ["console"],
        },
        # Ray passes this to every node. The plus sign adds a key that verl's files do not have.
        "+ray_kwargs.ray_init.runtime_env.env_vars": {"VLLM_NO_USAGE_STATS": "1"},
    }
    return {
        f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()
    }
