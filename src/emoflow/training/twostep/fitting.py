"""Train one step with transformers' Trainer, and keep the best epoch's weights in its folder."""

import logging
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainingArguments
from transformers.trainer_pt_utils import LengthGroupedSampler

from emoflow.storage import follow_umask
from emoflow.training import progress
from emoflow.training.hardware import choose_device, choose_dtype
from emoflow.training.twostep.recipe import Classifier, Extractor, Recipe
from emoflow.training.twostep.steps import Objective
from emoflow.twostep.network import Network

log = logging.getLogger(__name__)


class _OneDeviceArguments(TrainingArguments):  # type: ignore[misc]
    """The paper trains on one GPU. transformers would multiply the batch by the number of GPUs."""

    @property
    def n_gpu(self) -> int:
        return min(int(super().n_gpu), 1)


def arguments(recipe: Recipe, settings: Classifier | Extractor, checkpoints: Path) -> Any:
    device = choose_device(recipe.run.device)
    return _OneDeviceArguments(
        output_dir=str(checkpoints),
        seed=recipe.seed,
        use_cpu=device.type == "cpu",
        bf16=choose_dtype(recipe.run.precision, device) == torch.bfloat16,
        num_train_epochs=settings.epochs,
        per_device_train_batch_size=settings.batch_size,
        optim="adamw_torch_fused",
        learning_rate=settings.learning_rate,
        lr_scheduler_type="linear",
        warmup_steps=settings.warmup_steps,
        weight_decay=settings.weight_decay,
        eval_strategy="epoch",
        save_strategy="epoch",
        metric_for_best_model="score",
        save_total_limit=2,
        logging_steps=10,
        remove_unused_columns=False,
        report_to="none",
        dataloader_pin_memory=False,
    )


class _Trainer(Trainer):  # type: ignore[misc]
    """With the objective's loss, and a score of whole conversations in place of a valid loss."""

    objective: Objective

    def compute_loss(self, model: Any, inputs: dict[str, Any], *_: Any, **__: Any) -> Tensor:
        return self.objective.loss([self.objective.examples[n] for n in inputs["numbers"].tolist()])

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        self.model.eval()
        score = self.objective.valid_score()
        with tqdm.external_write_mode(sys.stderr):
            log.info("epoch %d: valid %s %.2f", self.state.epoch, self.objective.score_name, score)
        self.control.should_evaluate = False
        return {"eval_score": score}

    def _get_train_sampler(self, *_: Any) -> Any:
        """Batches of about one length, which halves the padding."""
        lengths = [len(e.pair.first) + len(e.pair.second) for e in self.objective.examples]
        return LengthGroupedSampler(self.args.train_batch_size, lengths=lengths)


def fit(network: Network, objective: Objective, settings: Any, run: str, folder: Path) -> None:
    """`run` is a digest of all that decides the weights: only the same run resumes."""
    checkpoints = Path(settings.output_dir)
    checkpoint = progress.last_checkpoint(checkpoints, run)
    if checkpoint:
        log.info("resuming from %s", checkpoint)
    trainer = _Trainer(
        model=network.model,
        args=settings,
        train_dataset=range(len(objective.examples)),
        eval_dataset=(),
        data_collator=lambda numbers: {"numbers": torch.tensor(numbers)},
    )
    trainer.objective = objective
    for callback in (ProgressCallback, PrinterCallback):
        trainer.remove_callback(callback)
    trainer.add_callback(progress.Progress(checkpoints / "metrics.jsonl"))
    progress.save_run_digest(checkpoints, run)
    trainer.train(resume_from_checkpoint=checkpoint and str(checkpoint))
    best = Path(trainer.state.best_model_checkpoint).name
    # The weights come last: a step that has them is done.
    for file in ("config.json", "model.safetensors"):
        follow_umask(checkpoints / best / file)
        (checkpoints / best / file).replace(folder / file)
    shutil.rmtree(checkpoints)
