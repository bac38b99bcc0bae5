"""Which prompts GRPO sees, where TRL falls short. The loss and the loop stay TRL's."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOTrainer

_TOKEN_COUNT = "num_items_in_batch"

Rollout = dict[str, Any]


class ResumableTrainer(GRPOTrainer):  # type: ignore[misc]
    """Seeds each epoch's order. Resumed, TRL would go back to the first epoch's."""

    def _get_train_sampler(self, dataset: Any = None) -> Any:
        sampler: Any = super()._get_train_sampler(dataset)
        sampler.set_epoch = lambda epoch: sampler.generator.manual_seed(
            self.args.seed * 1009 + epoch
        )
        return sampler


class DynamicSamplingTrainer(ResumableTrainer):
    """DAPO's dynamic sampling: other prompts replace a group whose answers all score the same.

    Where the rounds run out first, such groups fill the batch, with no advantage.
    """

    def __init__(self, *, resample_rounds: int, **options: Any) -> None:
        super().__init__(**options)
        self._resample_rounds = resample_rounds

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> Rollout:
        size = self.num_generations
        wanted = len(inputs) // size
        # Seeded by the step, so that a resumed run draws the same prompts.
        draw = random.Random(f"{self.args.seed} {self.state.global_step}")
        mixed: list[Rollout] = []
        flat: list[Rollout] = []
        rounds = 0
        while True:
            for group in _groups(super()._generate_and_score_completions(inputs), size):
                (mixed if group["advantages"].unique().numel() > 1 else flat).append(group)
            rounds += 1
            # Rewards are gathered from every process, so all of them go on while one is short.
            if rounds > self._resample_rounds or not self._total(len(mixed) < wanted):
                break
            inputs = [dict(row) for row in self._fresh(draw, wanted) for _ in range(size)]
        used = self._total(min(len(mixed), wanted)) / self._total(wanted)
        self._metrics["train"]["sampling/rounds"].append(rounds)
        self._metrics["train"]["sampling/mixed_groups"].append(float(used))
        batch = _joined((mixed + flat)[:wanted], self._tokenizer.pad_token_id)
        return batch | {_TOKEN_COUNT: self._total(int(batch["completion_mask"].sum()))}

    def _fresh(self, draw: random.Random, count: int) -> list[Any]:
        """This process's share of a draw that every process makes alike."""
        rows: Any = self.train_dataset
        processes = self.accelerator.num_processes
        chosen = draw.sample(range(len(rows)), count * processes)
        return [rows[index] for index in chosen[self.accelerator.process_index :: processes]]

    def _total(self, own: int) -> torch.Tensor:
        given = torch.tensor([int(own)], device=self.accelerator.device)
        total: torch.Tensor = self.accelerator.gather(given).sum()
        return total


def _groups(rollout: Rollout, size: int) -> list[Rollout]:
    return [
        {key: rows[start : start + size] for key, rows in rollout.items() if key != _TOKEN_COUNT}
        for start in range(0, len(rollout["advantages"]), size)
    ]


def _joined(groups: Sequence[Rollout], pad_id: int) -> Rollout:
    """Rounds differ in length. Prompts are padded on the left, and all else on the right."""
    batch = {}
    for key in groups[0]:
        rows = [row for group in groups for row in group[key]]
        side = "left" if key.startswith("prompt") else "right"
        value = pad_id if key.endswith("_ids") else 0
        batch[key] = pad_sequence(rows, True, value, side) if rows[0].dim() else torch.stack(rows)
    return batch
