"""Real TRL runs of the smoke recipes, and their models in `analyze`."""

import json
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import emoflow
from emoflow.cli.main import main
from emoflow.core.answer import links_of
from emoflow.core.rewards import WEIGHTS
from emoflow.reasoner.answer import boxed
from emoflow.training.reasoner.curves import read_curves
from emoflow.training.reasoner.recipe import load_recipe
from tests.paths import LABELLED, RECIPES, ROOT

pytestmark = pytest.mark.slow

SFT, GRPO = (RECIPES / "smoke" / f"{stage}.toml" for stage in ("sft", "grpo"))
GOLD = list(emoflow.read(LABELLED))
UNMET = {
    "utterances": [{"text": ""}] * 99,
    "triplets": [{"emotion_id": 99, "cause_id": 98, "emotion": "fear"}],
}


def command(recipe, folder, *settings):
    return ["train", str(recipe), "-o", str(folder), *(p for s in settings for p in ("--set", s))]


def trained(recipe, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        assert main(command(recipe, folder)) == 0
    return folder


@pytest.fixture(scope="module")
def sft(tmp_path_factory):
    return trained(SFT, tmp_path_factory.mktemp("sft"))


@pytest.fixture(scope="module")
def grpo(tmp_path_factory):
    return trained(GRPO, tmp_path_factory.mktemp("grpo"))


def from_sft(grpo, *settings):
    return ["stages=grpo", f"start_from={grpo / 'sft'}", "grpo.epochs=1", *settings]


def scores(folder):
    return json.loads((folder / "scores.json").read_text())


def trainer(stage, folder, tmp_path, *settings):
    from emoflow.reasoner.local import load_pretrained
    from emoflow.training.reasoner import arguments, stages

    recipe = load_recipe(GRPO, settings)
    own = getattr(arguments, f"{stage}_arguments")(recipe, tmp_path)
    return getattr(stages, f"{stage}_trainer")(recipe, GOLD, *load_pretrained(folder), own)


def test_the_weights_are_as_readable_as_the_other_files(sft):
    assert (sft / "model.safetensors").stat().st_mode == (sft / "manifest.json").stat().st_mode


def test_sft_learns_its_examples_and_analyze_runs_the_folder(sft, cli, tmp_path):
    assert (scores(sft)["valid"]["parsed"], scores(sft)["valid"]["weighted_f1_6"]) == (100, 100)
    assert not [f for f in sft.iterdir() if f.is_dir() or f.suffix in (".bin", ".pt")]
    output = tmp_path / "out.jsonl"
    assert cli("analyze", LABELLED, "--model", sft, "--spans", "none", "-o", output).status == 0
    assert emoflow.evaluate(LABELLED, output)["weighted_f1_6"] == 100
    assert "already holds a model" in cli(*command(SFT, sft)).err


def test_a_local_model_reports_what_it_cannot_answer(sft):
    (cut,) = emoflow.load(sft, spans=None, max_tokens=3).analyze(GOLD[:1])
    assert "cut off" in cut.error
    with pytest.raises(emoflow.ModelError, match="lower --window"):
        emoflow.analyze(["xq " * 190] * 40, model=emoflow.load(sft, spans=None))


def test_a_damaged_or_later_folder_is_refused(sft, tmp_path):
    copy = shutil.copytree(sft, tmp_path / "copy")
    with (copy / "model.safetensors").open("ab") as weights:
        weights.write(b"x")
    with pytest.raises(emoflow.ModelError, match="checksum"):
        emoflow.load(copy)
    (copy / "manifest.json").write_text('{"version": 2}')
    with pytest.raises(emoflow.ModelError, match="upgrade emoflow"):
        emoflow.load(copy)


def test_inference_through_a_real_server(sft, cli, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    serve = [program, "serve", sft, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    output = tmp_path / "out.jsonl"
    flags = ["--model", f"http://127.0.0.1:{port}", "--llm", sft, "--style", "direct"]
    flags += ["--spans", "none", "-o", output]
    with subprocess.Popen(serve) as process:
        try:
            while process.poll() is None and not _listens(port):
                time.sleep(0.2)
            assert cli("analyze", LABELLED, *flags, "--max-tokens", 64).status == 0
            assert emoflow.evaluate(LABELLED, output)["weighted_f1_6"] == 100
            assert "cut off" in cli("analyze", LABELLED, *flags, "--max-tokens", 2).err
            # Asked for traces, this real model writes none, and each conversation must say so.
            teacher = ["--teacher", flags[1], "--llm", sft, "--retries", 0, "--max-tokens", 30]
            result = cli("traces", LABELLED, "-o", tmp_path / "traces.jsonl", *teacher)
            assert (result.status, result.out.count("never passed: ")) == (1, len(GOLD))
        finally:
            process.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_the_sft_loss_is_on_whole_answers_alone(sft, tmp_path, caplog):
    made = trainer("sft", sft, tmp_path, "sft.max_tokens=131")
    batch = made.data_collator(list(made.train_dataset))
    learnt = [made.processing_class.decode(row[row != -100]) for row in batch["labels"]]
    assert 0 < len(learnt) < len(GOLD)
    assert set(learnt) <= {boxed(links_of(gold)) + "<|end|>" for gold in GOLD}
    assert f"over 131 tokens: {len(GOLD) - len(learnt)}" in caplog.text


def test_fresh_prompts_are_those_that_sft_did_not_use(sft, cli, tmp_path):
    def prompts(made):
        return {row["prompt"][-1]["content"] for row in made.train_dataset}

    sample, folder = ["sft.conversations=4", "seed=7"], tmp_path / "part"
    assert cli(*command(SFT, folder, "sft.epochs=1", f"start_from={sft}", *sample)).status == 0
    seen = prompts(trainer("sft", sft, tmp_path, *sample))
    settings = ["grpo.fresh=true", "grpo.prompts_per_rollout=2"]
    fresh = prompts(trainer("grpo", folder, tmp_path, *settings))
    assert (len(seen), len(fresh), len(seen | fresh)) == (4, 2, len(GOLD))
    with pytest.raises(emoflow.InputError, match="SFT trained on every conversation"):
        trainer("grpo", sft, tmp_path, *settings)


def test_vllm_is_never_asked_for_more_than_the_models_context(sft, tmp_path):
    made = trainer("grpo", sft, tmp_path, "grpo.max_prompt_tokens=1000000")
    assert made.args.vllm_max_model_length == made.model.config.max_position_embeddings


def test_grpo_logs_each_reward_and_the_curves_plot(grpo, cli, tmp_path):
    curves = read_curves(grpo)
    weights = load_recipe(GRPO).rewards
    assert set(curves) >= {*weights, "parsed", "entropy", "answer length, tokens"}
    for step, reward in curves["reward"].items():
        assert reward == pytest.approx(sum(w * curves[t][step] for t, w in weights.items()), 1e-4)
    rewards = scores(grpo)["reward_by_epoch"]
    assert rewards == [round(reward, 3) for reward in curves["reward"].values()]
    assert min(rewards) > 0
    assert cli("plot", grpo, grpo / "sft", "-o", tmp_path / "curves.svg").status == 0
    assert all(title in (tmp_path / "curves.svg").read_text() for title in curves)
    assert "metrics.jsonl is missing" in cli("plot", tmp_path, "-o", tmp_path / "x.png").err


def test_clipping_engages_after_a_rollouts_first_update(grpo, cli, tmp_path):
    """Then the ratio has left 1, and a wider range changes the gradient."""
    runs = {}
    for clip in (0.02, 1):
        settings = from_sft(grpo, f"grpo.clip_low={clip}", f"grpo.clip_high={100 * clip**2}")
        assert cli(*command(GRPO, tmp_path / str(clip), *settings)).status == 0
        lines = (tmp_path / str(clip) / "metrics.jsonl").read_text().splitlines()
        runs[clip] = [json.loads(line) for line in lines]
    clipped = read_curves(grpo)["share of tokens clipped"]
    assert {clipped[step] for step in clipped if step % 3 == 1} == {0}
    assert max(clipped.values()) > 0
    narrow, wide = ([entry["grad_norm"] for entry in run] for run in runs.values())
    assert narrow[0] == wide[0]
    assert narrow[1] != wide[1]


def test_a_cut_off_rollout_earns_nothing():
    from emoflow.training.reasoner.stages import reward_functions

    answer = [{"role": "assistant", "content": boxed(links_of(GOLD[0]))}]
    gold = json.dumps(emoflow.to_record(GOLD[0]))
    for reward in reward_functions(load_recipe(GRPO).rewards, stop_token_ids={2}):
        assert reward([answer] * 2, [[9, 2], [9, 9]], [gold] * 2) == [1, 0]


def test_dynamic_sampling_replaces_groups_that_teach_nothing(grpo, tmp_path):
    settings = ["grpo.resample_rounds=50", "grpo.loss=dapo", "grpo.group_size=2"]
    settings += [f"rewards.{term}=0" for term in WEIGHTS if term != "exact"]
    made = trainer("grpo", grpo / "sft", tmp_path, *settings, "grpo.micro_batch_size=4")
    # One prompt whose gold no answer can meet, so that its group is sure to be flat.
    rows = list(made.train_dataset)
    rows[0] |= {"gold": json.dumps(UNMET)}
    made.model.train()
    batch = made._generate_and_score_completions([row for row in rows for _ in range(2)])
    assert made._metrics["train"]["sampling/rounds"][0] > 1
    assert batch["advantages"].shape == (12,)
    assert batch["advantages"].abs().min() > 0.1
    assert batch["num_items_in_batch"] == batch["completion_mask"].sum()
    assert batch["prompt_mask"][:, -1].all()
    assert batch["completion_mask"][:, 0].all()
    assert batch["old_per_token_logps"].shape == batch["completion_ids"].shape


def test_dapo_with_an_adapter_and_a_reward_of_ones_own(grpo, cli, tmp_path):
    own = "examples.rewards:looks_back"
    settings = ["grpo.resample_rounds=1", "grpo.loss=dapo", "model.lora_rank=4", f"rewards.{own}=1"]
    result = cli(*command(GRPO, tmp_path, *from_sft(grpo, *settings, "run.score_before=true")))
    assert set(json.loads(result.out)) == {"model", "valid_before", "valid", "reward_by_epoch"}
    assert read_curves(tmp_path)[own][1] > 0
    before, after = (
        json.loads((f / "manifest.json").read_text()) for f in (grpo / "sft", tmp_path)
    )
    assert after["started_from"] == f"smoke-grpo-sft@{before['weights_sha256'][:6]}"
    assert after["weights_sha256"] != before["weights_sha256"]
    assert not list(tmp_path.glob("adapter*"))


def test_the_whole_chain_runs_offline_in_the_appraisal_style(cli, saved, tmp_path):
    gold = saved(LABELLED.read_text().splitlines()[2], "gold.jsonl")
    traces, model, output = (tmp_path / name for name in ("traces.jsonl", "model", "out.jsonl"))
    assert cli("traces", gold, "-o", traces, "--teacher", "template").status == 0
    settings = [f"data.train={traces}", f"data.valid={gold}", "prompt.style=appraisal"]
    settings += ["prompt.max_answer_tokens=300", "sft.epochs=80", "sft.learning_rate=4e-3"]
    settings += ["grpo.epochs=1", "grpo.prompts_per_rollout=1", "grpo.prompts_per_update=1"]
    settings += ["grpo.group_size=4", "grpo.micro_batch_size=4", "grpo.learning_rate=1e-6"]
    settings += ["grpo.temperature=0.2"]
    assert json.loads(cli(*command(GRPO, model, *settings)).out)["reward_by_epoch"][0] > 0
    assert cli("analyze", gold, "--model", model, "--spans", "none", "-o", output).status == 0
    assert json.loads(cli("evaluate", gold, output, "--json").out)["weighted_f1_6"] == 100
    assert all(len(a.trace["turns"]) == len(a.utterances) for a in emoflow.read(output))


@pytest.mark.parametrize("stage", ["sft", "grpo"])
def test_a_stopped_run_resumes_to_the_same_weights(grpo, cli, tmp_path, monkeypatch, stage):
    from emoflow.training.progress import Progress

    settings = ["run.checkpoint_steps=2"]
    settings += (
        ["stages=sft", "sft.epochs=6"] if stage == "sft" else from_sft(grpo, "grpo.epochs=2")
    )
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    assert cli(*command(GRPO, whole, *settings)).status == 0

    def stop(self, args, state, control, **_):
        if state.global_step == 6:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "on_step_end", stop)
        assert cli(*command(GRPO, broken, *settings)).status == 130
    (broken / "checkpoints" / "checkpoint-5").mkdir()
    assert "another recipe" in cli(*command(GRPO, broken, *settings, "seed=2")).err
    assert "resuming from" in cli(*command(GRPO, broken, *settings)).err
    assert read_curves(broken) == read_curves(whole)
    assert (broken / "model.safetensors").read_bytes() == (whole / "model.safetensors").read_bytes()
