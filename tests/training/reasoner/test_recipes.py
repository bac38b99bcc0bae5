"""The paper's recipes, as the settings that TRL and verl end up with, and the data they take."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from dataclasses import replace
from types import SimpleNamespace

import pyarrow.parquet
import pytest

import emoflow
from emoflow.core.answer import links_of
from emoflow.core.trace import Trace
from emoflow.reasoner.answer import completion
from emoflow.training.reasoner.memory import check_vllm_memory
from emoflow.training.reasoner.recipe import load_recipe
from emoflow.training.reasoner.rows import load_sets, sft_row
from tests.paths import LABELLED, RECIPES, ROOT

PAPER = RECIPES / "reasoner"
SMOKE = RECIPES / "smoke"
TABLE_3_REWARDS = [1.00, 0.35, 0.25, 0.10, 0.10, 0.20, 0.10, 0.15, 0.15]
# Stages, style, modalities, and 6 Avg on ECF and on MECAD.
ROWS = {
    "sft": ("sft", "appraisal", "T+A+V", 41.14, 39.02),
    "sft-free": ("sft", "free", "T+A+V", 40.26, 38.41),
    "sft-direct": ("sft", "direct", "T+A+V", 38.81, 38.11),
    "ecflow": ("sft+grpo", "appraisal", "T+A+V", 46.95, 42.45),
    "zero-rl-t": ("grpo", "appraisal", "T", 42.98, 39.45),
    "zero-rl-ta": ("grpo", "appraisal", "T+A", 43.14, 40.02),
    "zero-rl-tv": ("grpo", "appraisal", "T+V", 43.51, 40.47),
    "zero-rl-tav": ("grpo", "appraisal", "T+A+V", 43.99, 40.93),
    "grpo": ("grpo", "appraisal", "T", 38.60, 36.28),
    "dapo": ("grpo", "appraisal", "T", 39.91, 37.20),
}
ON_EXAMPLES = [f"data.{split}={LABELLED}" for split in ("train", "valid", "test")]
ON_EXAMPLES.append("data.allow_overlap=true")


def flags(settings):
    return [part for setting in settings for part in ("--set", setting)]


@pytest.mark.parametrize("corpus", ["ecf", "mecad"])
@pytest.mark.parametrize("row", ROWS)
def test_each_row_of_the_paper_has_its_recipe(corpus, row):
    recipe = load_recipe(PAPER / corpus / f"{row}.toml")
    *expected, on_ecf, on_mecad = ROWS[row]
    assert [recipe.stages, recipe.prompt.style, recipe.prompt.modalities] == expected
    assert recipe.paper["weighted_f1_6"] == (on_ecf if corpus == "ecf" else on_mecad)
    assert (recipe.name, recipe.model.base) == (f"{corpus}-{row}", "Qwen/Qwen2.5-7B-Instruct")
    assert all(corpus in name for name in (recipe.data.train, recipe.data.valid, recipe.data.test))
    assert {need: need in recipe.needs for need in ("clips", "teacher", "mecad")} == {
        "clips": recipe.prompt.modalities != "T",
        "teacher": "sft" in recipe.stages and recipe.prompt.style != "direct",
        "mecad": corpus == "mecad",
    }


def resolved(stage, row, tmp_path, *settings):
    from emoflow.training.reasoner import arguments

    recipe = load_recipe(PAPER / "ecf" / f"{row}.toml", ["run.device=cpu", *settings])
    return getattr(arguments, f"{stage}_arguments")(recipe, tmp_path)


def test_the_grpo_settings_are_table_3(tmp_path):
    found = resolved("grpo", "ecflow", tmp_path)
    assert "adamw" in found.optim
    assert (found.learning_rate, found.beta, found.loss_type) == (1e-6, 0, "grpo")
    assert (found.epsilon, found.epsilon_high) == (0.2, 0.28)
    assert (found.num_generations, found.num_train_epochs, found.num_iterations) == (16, 5, 1)
    assert found.generation_batch_size == 64 * 16
    assert found.per_device_train_batch_size * found.gradient_accumulation_steps == 16 * 16
    assert found.steps_per_generation == 4 * found.gradient_accumulation_steps
    assert (found.max_completion_length, found.vllm_max_model_length) == (6144, 2 * 6144)
    assert (found.temperature, found.top_p, found.top_k) == (0.7, 1, 0)
    assert (found.scale_rewards, found.multi_objective_aggregation) == (
        "group",
        "sum_then_normalize",
    )
    assert found.reward_weights == [*TABLE_3_REWARDS, 0]


def test_the_sft_settings_are_table_4(tmp_path, monkeypatch):
    monkeypatch.setattr("emoflow.training.reasoner.arguments.process_count", lambda: 8)
    found = resolved("sft", "ecflow", tmp_path)
    assert "adamw" in found.optim
    assert (found.max_length, found.num_train_epochs) == (32_768, 5)
    assert (found.per_device_train_batch_size, found.gradient_accumulation_steps) == (4, 1)
    assert (found.learning_rate, found.weight_decay) == (2e-5, 0.01)
    assert (found.lr_scheduler_type, found.get_warmup_steps(1000)) == ("cosine", 30)


def test_the_baselines_and_the_ablations(tmp_path):
    grpo, dapo = (resolved("grpo", row, tmp_path) for row in ("grpo", "dapo"))
    assert (grpo.epsilon_high, grpo.loss_type) == (0.2, "grpo")
    assert (dapo.epsilon_high, dapo.loss_type) == (0.28, "dapo")
    assert grpo.reward_weights == dapo.reward_weights == TABLE_3_REWARDS[:5] + [0] * 5
    assert load_recipe(PAPER / "mecad" / "dapo.toml").grpo.resample_rounds > 0
    ablated = resolved("grpo", "ecflow", tmp_path, "rewards.shift=0", "rewards.exact=2")
    assert ablated.reward_weights == [2, *TABLE_3_REWARDS[1:5], 0, *TABLE_3_REWARDS[6:], 0]


def test_accelerate_reads_the_fsdp_config():
    from accelerate.commands.config.config_args import load_config_from_file

    config = load_config_from_file(str(PAPER / "fsdp.yaml"))
    assert (config.distributed_type, config.num_processes) == ("FSDP", 8)


@pytest.mark.parametrize(
    ("row", "settings", "messages"),
    [
        ("ecf/zero-rl-tv", ON_EXAMPLES, ["have no video cue", "needs eight", "ECF's clips"]),
        ("ecf/sft", [*ON_EXAMPLES, "prompt.modalities=T"], ["no trace in the appraisal style"]),
        ("mecad/grpo", [], ["train_data_pair.json", "MECAD's train split"]),
        ("ecf/grpo", ["rewards.shfit=1"], ["'shfit'; use module:function or one of exact"]),
        ("ecf/grpo", ["rewards.nowhere:f=1"], ["nowhere:f cannot be loaded"]),
        ("ecf/grpo", ["grpo.prompts_per_update=5"], ["must be a multiple"]),
        ("ecf/grpo", ["grpo.fresh=true"], ["grpo.fresh needs a model from SFT"]),
        ("ecf/grpo", ["grpo.epsilon=1"], ["unknown field `epsilon`", "docs/reasoner.md"]),
        ("ecf/grpo", ["data.labels.cross=angst"], ["data.labels"]),
    ],
)
def test_what_a_recipe_lacks_is_refused_before_any_download(cli, tmp_path, row, settings, messages):
    result = cli("train", PAPER / f"{row}.toml", "-o", tmp_path / "out", *flags(settings))
    assert (result.status, list(tmp_path.iterdir())) == (1, [])
    assert all(message in result.err for message in messages)


def test_a_label_map_reads_a_data_set_with_labels_of_its_own(saved):
    turns = [{"text": "Again?", "emotion": "Frustrated"}, {"text": "Hm.", "emotion": 0}]
    triplets = [
        {"emotion_id": n, "cause_id": 1, "emotion": t["emotion"]} for n, t in enumerate(turns, 1)
    ]
    mine = saved(json.dumps({"utterances": turns, "triplets": triplets}))
    settings = [f"data.train={mine}", "data.labels.frustrated=anger", "data.labels.0=neutral"]
    (analysis,) = load_sets(load_recipe(SMOKE / "sft.toml", settings)).train.analyses
    assert (analysis.emotions, links_of(analysis)) == (("anger", "neutral"), [(1, 1, "anger")])
    with pytest.raises(emoflow.InputError, match="'Frustrated' is not an emotion"):
        load_sets(load_recipe(SMOKE / "sft.toml", settings[:1]))


def test_sft_learns_a_trace_only_where_it_ends_in_the_gold():
    gold = next(emoflow.read(LABELLED))
    asked = load_recipe(SMOKE / "sft.toml", ["prompt.style=free"]).prompt
    right, wrong = (completion("Omar paid twice.", links_of(gold)[:n]) for n in (2, 1))
    row = sft_row(replace(gold, trace=Trace("free", right).to_record()), asked)
    assert row["completion"] == [{"role": "assistant", "content": right}]
    with pytest.raises(emoflow.InputError, match="triplets in a box"):
        sft_row(replace(gold, trace=Trace("free", wrong).to_record()), asked)


def test_the_verl_export(cli, tmp_path, saved, monkeypatch):
    folder = tmp_path / "a folder"
    settings = [*ON_EXAMPLES, "rewards.examples.rewards:looks_back=0.5"]
    script = cli("verl", PAPER / "ecf" / "dapo.toml", "-o", folder, *flags(settings)).out.strip()
    row = pyarrow.parquet.read_table(folder / "train.parquet").to_pylist()[0]
    assert set(row) == {"data_source", "prompt", "ability", "reward_model", "extra_info"}
    assert "charged twice" in row["prompt"][-1]["content"]

    def score(answer):
        truth = row["reward_model"]["ground_truth"]
        return emoflow.compute_score(row["data_source"], answer, truth, row["extra_info"])

    perfect, unparsed = score('\\boxed{[[1,1,"anger"],[3,2,"joy"]]}'), score("No idea.")
    assert perfect["score"] == pytest.approx(1.8 + 0.5)
    assert unparsed == dict.fromkeys(perfect, 0)

    # A python3 that prints its arguments shows what verl would be given.
    saved('#!/bin/sh\nprintf "%s\\n" "$@"', "bin/python3").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    given = subprocess.check_output([script, "trainer.nnodes=2"], text=True).splitlines()
    assert set(given) >= {
        f"data.train_files={shlex.quote(str(folder / 'train.parquet'))}",
        "data.train_batch_size=64",
        "data.max_prompt_length=6144",
        "data.max_response_length=6144",
        "actor_rollout_ref.actor.ppo_mini_batch_size=16",
        "actor_rollout_ref.actor.clip_ratio_high=0.28",
        'actor_rollout_ref.actor.loss_agg_mode="token-mean"',
        "algorithm.filter_groups.enable=true",
        'reward.custom_reward_function.name="compute_score"',
        f"trainer.default_local_dir={shlex.quote(str(folder / 'checkpoints'))}",
        "trainer.save_freq=5",
        "trainer.test_freq=5",
        "trainer.max_actor_ckpt_to_keep=1",
        '+ray_kwargs.ray_init.runtime_env.env_vars.VLLM_NO_USAGE_STATS="1"',
        "trainer.nnodes=2",
    }


def test_the_verl_export_names_what_verl_would_do_differently(cli, tmp_path):
    settings = flags([*ON_EXAMPLES, "model.revision=v2"])
    warnings = cli("verl", PAPER / "ecf" / "grpo.toml", "-o", tmp_path, *settings).err
    assert "6 conversations are too few for one rollout" in warnings
    assert "ignores model.revision" in warnings
    settings = flags([*ON_EXAMPLES, "grpo.prompts_per_rollout=4", "grpo.prompts_per_update=4"])
    (warning,) = cli("verl", PAPER / "small-grpo.toml", "-o", tmp_path, *settings).err.splitlines()
    assert "ignores grpo.fresh" in warning


def test_the_reward_needs_only_the_default_install():
    """verl pins its own PyTorch, transformers and TRL, so no extra can be installed beside it."""
    script = (
        "import sys; before = set(sys.modules); import emoflow\n"
        "assert emoflow.compute_score('emoflow', *sys.argv[1:])['exact'] == 1\n"
        "print(*(name.partition('.')[0] for name in set(sys.modules) - before))"
    )
    answer, gold = '\\boxed{[[1,1,"anger"],[3,2,"joy"]]}', LABELLED.read_text().splitlines()[0]
    loaded = subprocess.check_output([sys.executable, "-c", script, answer, gold], text=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    default = {re.match(r"[\w-]+", line)[0].replace("-", "_") for line in project["dependencies"]}
    # msgspec and lxml load these themselves.
    allowed = {*default, *sys.stdlib_module_names, "emoflow", "typing_extensions", "cython_runtime"}
    assert {name for name in loaded.split() if not name.startswith("_")} <= allowed


def test_vllm_gets_its_share_of_memory_and_sends_no_statistics(tmp_path):
    found = resolved("grpo", "ecflow", tmp_path, "run.vllm_memory=0.45")
    assert (found.vllm_gpu_memory_utilization, os.environ["VLLM_NO_USAGE_STATS"]) == (0.45, "1")


def test_vllms_share_must_hold_the_model_and_the_longest_sequence():
    from transformers import Qwen2Config

    sizes = {"num_hidden_layers": 28, "num_attention_heads": 28, "num_key_value_heads": 4}
    qwen = SimpleNamespace(
        config=Qwen2Config(hidden_size=3584, **sizes), num_parameters=lambda: 7_600_000_000
    )
    recipe = load_recipe(PAPER / "ecf" / "ecflow.toml")
    tokens = recipe.grpo.max_prompt_tokens + recipe.prompt.max_answer_tokens
    check_vllm_memory(qwen, tokens, recipe.run.vllm_memory, 80 * 10**9)
    with pytest.raises(emoflow.InputError, match=r"15\.9 GB .* 14\.4 GB; raise it above 0\.34,"):
        check_vllm_memory(qwen, tokens, recipe.run.vllm_memory, 48 * 10**9)
    with pytest.raises(emoflow.InputError, match="GB; use a larger GPU"):
        check_vllm_memory(qwen, tokens, 0.9, 12 * 10**9)


def test_a_checkpoint_of_the_release_still_belongs_to_its_recipe():
    from emoflow.training.reasoner.trainer import _settings_to_resume

    released = ROOT / "tests" / "released" / "0.1.0"
    stored = map(json.loads, (released / "recipe-settings.jsonl").read_text().splitlines())
    entry = next(entry for entry in stored if entry["path"].endswith("ecf/dapo.toml"))
    found = _settings_to_resume(load_recipe(released / entry["path"]))
    assert json.dumps(found) == json.dumps(entry["settings"])
