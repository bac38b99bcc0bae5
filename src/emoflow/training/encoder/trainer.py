"""Train the one-pass model from a recipe, and write its model folder."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path

import msgspec
import torch
from safetensors.torch import save
from tqdm import tqdm

from emoflow.core.conversation import Analysis
from emoflow.core.errors import InputError
from emoflow.encoder import base
from emoflow.encoder.manifest import MANIFEST_FILE, WEIGHTS_FILE, Manifest, ModelFolder, Thresholds
from emoflow.encoder.model import EncoderModel
from emoflow.encoder.network import Floats
from emoflow.encoder.pieces import Vocabulary
from emoflow.storage import replacing
from emoflow.training.data import Sets, load_data
from emoflow.training.encoder.checkpoint import CHECKPOINT_FILE, Best, State
from emoflow.training.encoder.examples import Example, epoch_batches, gold_targets
from emoflow.training.encoder.loss import Objective, batch_loss
from emoflow.training.encoder.network import TorchNetwork
from emoflow.training.encoder.selection import choose_threshold
from emoflow.training.encoder.teacher import softened_targets, teacher_recipe
from emoflow.training.hardware import choose_device, choose_dtype
from emoflow.training.recipe import Recipe, Schedule, load_recipe

log = logging.getLogger(__name__)

RECIPE_FILE = "recipe.toml"
TEACHER_FOLDER = "teacher"


def train(recipe: Recipe, folder: Path) -> Manifest:
    """Run the recipe, or go on from the checkpoint that a stopped run left in `folder`."""
    if (folder / MANIFEST_FILE).exists():
        raise InputError(f"{folder} already holds a model; choose another folder with -o")
    device = choose_device(recipe.train.device)
    dtype = choose_dtype(recipe.train.precision, device)
    sets = load_data(recipe.data)
    trained_on, chosen_on = sets.train.described + sets.messages.described, sets.valid.described
    pinned, base_folder = base.pin(recipe.model.base, recipe.model.revision)
    folder.mkdir(parents=True, exist_ok=True)

    torch.manual_seed(recipe.seed)
    network = TorchNetwork(base_folder, recipe.model, recipe.layout, dtype).to(device)
    positions = network.config.max_position_embeddings - network.config.pad_token_id - 1
    if recipe.layout.window_tokens > positions:
        raise InputError(f"{pinned.name} reads {positions} tokens; lower layout.window_tokens")
    teacher = _trained_teacher(recipe, folder / TEACHER_FOLDER)
    taught_by = teacher.name if teacher else None
    run = msgspec.json.encode((recipe, pinned.sha256, trained_on, chosen_on, taught_by))
    state = State(hashlib.sha256(run).hexdigest(), network, _optimizer(network, recipe.train))
    checkpoint = folder / CHECKPOINT_FILE
    if checkpoint.exists():
        state.resume(checkpoint)
        log.info("resuming after step %d", state.progress.step)
    log.info("training on %d conversations (%s, %s)", len(sets.train.analyses), device, dtype)
    vocabulary = Vocabulary(base_folder / base.TOKENIZER_FILE)
    if teacher and recipe.teacher:
        targets = softened_targets(sets.train.analyses, teacher, recipe.teacher)
    else:
        targets = [gold_targets(analysis) for analysis in sets.train.analyses]
    best = _fit(state, recipe, vocabulary, sets, targets, checkpoint)

    weights = save(state.best_weights)
    manifest = Manifest(
        name=recipe.name,
        terms=recipe.terms,
        base=pinned,
        languages=recipe.languages,
        layout=recipe.layout,
        thresholds=Thresholds(best.threshold),
        adapter_scale=recipe.model.lora_alpha / recipe.model.lora_rank,
        weights_sha256=hashlib.sha256(weights).hexdigest(),
        trained_on=trained_on,
        chosen_on=chosen_on,
        taught_by=taught_by,
        valid_scores=best.scores,
    )
    # The manifest comes last: a folder that has one is whole.
    for name, content in (
        (WEIGHTS_FILE, weights),
        (RECIPE_FILE, msgspec.toml.encode(recipe)),
        (MANIFEST_FILE, manifest.to_json()),
    ):
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    checkpoint.unlink()
    log.info("kept %s in %s", best.title, folder)
    return manifest


def _trained_teacher(recipe: Recipe, folder: Path) -> ModelFolder | None:
    own = teacher_recipe(recipe)
    if own is None:
        return None
    if not (folder / MANIFEST_FILE).exists():
        log.info("training the teacher first")
        train(own, folder)
    elif load_recipe(folder / RECIPE_FILE) != own:
        raise InputError(f"{folder} holds another recipe's teacher; choose another folder with -o")
    return ModelFolder.open(folder)


def _optimizer(network: TorchNetwork, schedule: Schedule) -> torch.optim.Optimizer:
    adapter = [parameter for parameter in network.base.parameters() if parameter.requires_grad]
    groups = [
        {"params": adapter, "peak": schedule.learning_rate},
        {"params": list(network.heads.parameters()), "peak": schedule.head_learning_rate},
    ]
    return torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)


def _fit(
    state: State,
    recipe: Recipe,
    vocabulary: Vocabulary,
    sets: Sets,
    targets: Sequence[Floats],
    checkpoint: Path,
) -> Best:
    model = EncoderModel(recipe.name, vocabulary, state.network, recipe.layout, threshold=0)
    objective = Objective.of(recipe.train, sets.train.analyses)
    step = 0
    for epoch in range(1, recipe.train.epochs + 1):
        batches = epoch_batches(sets, targets, vocabulary, recipe, epoch)
        if not batches:
            raise InputError("data.train has no text; give conversations with something said")
        done = min(state.progress.step - step, len(batches))
        step += len(batches)
        with tqdm(
            desc=f"epoch {epoch}/{recipe.train.epochs}",
            total=len(batches),
            initial=done,
            unit="step",
            mininterval=2,
        ) as bar:
            for index in range(done, len(batches)):
                elapsed = (epoch - 1 + (index + 0.5) / len(batches)) / recipe.train.epochs
                loss = _step(state, batches[index], objective, recipe, elapsed)
                bar.set_postfix(loss=f"{loss:.2f}", refresh=False)
                bar.update()
                if index + 1 == len(batches):
                    bar.close()
                    _validate(state, model, sets.valid.analyses, f"epoch {epoch}")
                if index + 1 == len(batches) or (index + 1) % recipe.train.checkpoint_steps == 0:
                    state.save(checkpoint)
    if state.mean_weights:
        state.network.assign(state.mean_weights)
        _validate(state, model, sets.valid.analyses, "the mean of the last weights")
    assert state.progress.best is not None
    return state.progress.best


def _step(
    state: State, batch: Sequence[Example], objective: Objective, recipe: Recipe, elapsed: float
) -> float:
    """One update, `elapsed` of the way through the run. The rate rises, then falls, linearly."""
    # Seeding each step makes a resumed run equal an unbroken one, with no generator to store.
    torch.manual_seed(recipe.seed * 1_000_003 + state.progress.step)
    warmup = recipe.train.warmup
    rate = elapsed / warmup if elapsed < warmup else (1 - elapsed) / (1 - warmup)
    for group in state.optimizer.param_groups:
        group["lr"] = group["peak"] * rate
    state.network.train()
    loss = batch_loss(state.network, batch, objective)
    if not loss.isfinite():
        raise InputError("the loss is no longer finite; lower train.learning_rate and start again")
    torch.autograd.backward(loss)
    torch.nn.utils.clip_grad_norm_(state.network.trainable().values(), 1.0)
    state.optimizer.step()
    state.optimizer.zero_grad()
    state.progress.step += 1
    if elapsed > 1 - recipe.train.averaged:
        state.add_to_mean()
    return loss.item()


def _validate(state: State, model: EncoderModel, valid_set: Sequence[Analysis], title: str) -> None:
    state.network.eval()
    threshold, scores = choose_threshold(model, valid_set)
    score, best = scores["weighted_f1_6"], state.progress.best
    log.info("%s: valid 6 Avg %.2f at threshold %.2f", title, score, threshold)
    if best is None or score >= best.scores["weighted_f1_6"]:
        state.progress.best = Best(title, threshold, scores)
        state.best_weights = {
            name: parameter.detach().to("cpu", torch.float16)
            for name, parameter in state.network.trainable().items()
        }
