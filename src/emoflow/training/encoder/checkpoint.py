"""A run's state between steps, in one safetensors file that is replaced atomically."""

from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from emoflow.core.errors import InputError
from emoflow.encoder.manifest import Thresholds
from emoflow.storage import replacing
from emoflow.training.encoder.network import TorchNetwork

CHECKPOINT_FILE = "checkpoint.safetensors"


class Best(msgspec.Struct, frozen=True):
    title: str
    """Which weights these are, such as "epoch 2"."""
    thresholds: Thresholds
    scores: dict[str, float]


class Progress(msgspec.Struct):
    run: str
    """A digest of the recipe and the data: only the same run may resume."""
    step: int = 0
    averaged_steps: int = 0
    best: Best | None = None


class State:
    def __init__(self, run: str, network: TorchNetwork, optimizer: torch.optim.Optimizer) -> None:
        self.network = network
        self.optimizer = optimizer
        self.progress = Progress(run)
        self.best_weights: dict[str, Tensor] = {}
        self.mean_weights: dict[str, Tensor] = {}

    def add_to_mean(self) -> None:
        self.progress.averaged_steps += 1
        for name, parameter in self.network.trainable().items():
            now = parameter.detach()
            mean = self.mean_weights.get(name, now).to(now.device)
            self.mean_weights[name] = mean.lerp(now, 1 / self.progress.averaged_steps)

    def save(self, path: Path) -> None:
        tensors = {f"best/{name}": value for name, value in self.best_weights.items()}
        tensors |= {f"mean/{name}": value for name, value in self.mean_weights.items()}
        for name, parameter in self.network.trainable().items():
            tensors[f"now/{name}"] = parameter.detach()
        for index, moments in self.optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": value for name, value in moments.items()}
        with replacing(path) as draft:
            save_file(tensors, draft, {"progress": msgspec.json.encode(self.progress).decode()})

    def resume(self, path: Path) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                progress = msgspec.json.decode(file.metadata()["progress"], type=Progress)
                for key in list(file.keys()):
                    group, name = key.split("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        except (SafetensorError, msgspec.DecodeError) as error:
            raise InputError(f"{path} is damaged ({error}); delete it to start again") from None
        if progress.run != self.progress.run:
            raise InputError(
                f"{path} is from a run with another recipe or other data;"
                " choose another folder with -o, or delete it to start again"
            )
        self.progress = progress
        self.network.load_weights(groups.pop("now"))
        self.best_weights = groups.pop("best", {})
        self.mean_weights = groups.pop("mean", {})
        moments = {int(index): values for index, values in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
