"""Change how TRL's GRPO trainer chooses prompts. Its loss and training loop are unchanged."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from trl import GRPOTrainer

_TOKEN_COUNT = "num_items_in_batch"

Rollout = dict[str, Any]


class ResumableTrainer(GRPOTrainer):  # type: ignore[misc]
    """Seeds each epoch's order, because after resuming TRL would repeat the first epoch's order."""

    def _get_train_sampler(self, dataset: Any = None) -> Any:
        sampler: Any = super()._get_train_sampler(dataset)
        sampler.set_epoch = lambda epoch: sampler.generator.manual_seed(
            self.args.seed * 1009 + epoch
        )
        return sampler


class DynamicSamplingTrainer(ResumableTrainer):
    """DAPO's dynamic sampling: a group whose answers all score the same is replaced by a new one.

    If the rounds run out, such groups fill the rest of the batch. Their advantages are all zero.
    """

    def __init__(self, *, resample_rounds: int, **options: Any) -> None:
        super().__init__(**options)
        self._resample_rounds = resample_rounds

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> Rollout:
        group_size = self.num_generations
        group_count = len(inputs) // group_size
        # Seeded by the step, so that a resumed run draws the same prompts.
        rng = random.Random(f"{self.args.seed} {self.state.global_step}")
        mixed_groups: list[Rollout] = []
        equal_groups: list[Rollout] = []
        rounds = 0
        while True:
            rollout = super()._generate_and_score_completions(inputs)
            for group in _split_into_groups(rollout, group_size):
                if group["advantages"].unique().numel() > 1:
                    mixed_groups.append(group)
                else:
                    equal_groups.append(group)
            rounds += 1
            # TRL gathers rewards from all processes, so all must continue while any needs groups.
            needs_more = len(mixed_groups) < group_count
            if rounds > self._resample_rounds or not self._sum_over_processes(needs_more):
                break
            inputs = [
                dict(row) for row in self._draw_prompts(rng, group_count) for _ in range(group_size)
            ]
        mixed_count = self._sum_over_processes(min(len(mixed_groups), group_count))
        mixed_share = mixed_count / self._sum_over_processes(group_count)
        self._metrics["train"]["sampling/rounds"].append(rounds)
        self._metrics["train"]["sampling/mixed_groups"].append(float(mixed_share))
        batch = _join_groups(
            (mixed_groups + equal_groups)[:group_count], self._tokenizer.pad_token_id
        )
        return batch | {_TOKEN_COUNT: self._sum_over_processes(int(batch["completion_mask"].sum()))}

    def _draw_prompts(self, rng: random.Random, count: int) -> list[Any]:
        """Every process draws the same random prompts, and takes its own share of them."""
        rows: Any = self.train_dataset
        processes = self.accelerator.num_processes
        chosen = rng.sample(range(len(rows)), count * processes)
        return [rows[index] for index in chosen[self.accelerator.process_index :: processes]]

    def _sum_over_processes(self, value: int) -> torch.Tensor:
        tensor = torch.tensor([int(value)], device=self.accelerator.device)
        total: torch.Tensor = self.accelerator.gather(tensor).sum()
        return total


def _split_into_groups(rollout: Rollout, size: int) -> list[Rollout]:
    return [
        {key: rows[start : start + size] for key, rows in rollout.items() if key != _TOKEN_COUNT}
        for start in range(0, len(rollout["advantages"]), size)
    ]


def _join_groups(groups: Sequence[Rollout], pad_id: int) -> Rollout:
    """Pad groups from different rounds to one length. Only prompts are padded on the left."""
    batch = {}
    for key in groups[0]:
        rows = [row for group in groups for row in group[key]]
        side = "left" if key.startswith("prompt") else "right"
        value = pad_id if key.endswith("_ids") else 0
        batch[key] = pad_sequence(rows, True, value, side) if rows[0].dim() else torch.stack(rows)
    return batch
