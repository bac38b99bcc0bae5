"""What transformers' trainer leaves on disk while it runs: its log and its checkpoints."""

import json
from pathlib import Path
from typing import Any

from transformers import ProgressCallback

from emoflow.core.errors import InputError
from emoflow.storage import replacing

CHECKPOINTS = "checkpoints"
_RUN_FILE = "run.sha256"
# The trainer writes this file last in a checkpoint.
_STATE_FILE = "trainer_state.json"


class Progress(ProgressCallback):  # type: ignore[misc]
    """The trainer's bar, with each update's numbers in a file rather than on the screen."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        super().on_train_begin(args, state, control)
        if state.is_world_process_zero:
            # A resumed run forgets the updates that came after its checkpoint.
            lines = (json.dumps(entry) + "\n" for entry in state.log_history)
            self._file.write_text("".join(lines), encoding="utf-8")

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if state.is_world_process_zero and "loss" in logs:
            with self._file.open("a", encoding="utf-8") as out:
                out.write(json.dumps(state.log_history[-1]) + "\n")
            if self.training_bar:
                key = "reward" if "reward" in logs else "loss"
                self.training_bar.set_postfix({key: f"{logs[key]:.2f}"}, refresh=False)


def last_checkpoint(checkpoints: Path, run: str) -> Path | None:
    """The latest complete checkpoint, which must belong to the run whose digest is `run`."""
    complete = [
        file.parent
        for file in checkpoints.glob(f"checkpoint-*/{_STATE_FILE}")
        if _is_complete(file)
    ]
    if complete and not has_run_digest(checkpoints, run):
        raise InputError(
            f"{checkpoints} is from a run with another recipe, data or model;"
            " delete it, or choose another folder with -o"
        )
    return max(complete, key=lambda path: int(path.name.rpartition("-")[2]), default=None)


def save_run_digest(checkpoints: Path, run: str) -> None:
    checkpoints.mkdir(parents=True, exist_ok=True)
    with replacing(checkpoints / _RUN_FILE) as draft:
        draft.write_text(run, encoding="utf-8")


def has_run_digest(folder: Path, run: str) -> bool:
    return (folder / _RUN_FILE).exists() and (folder / _RUN_FILE).read_text(encoding="utf-8") == run


def _is_complete(state: Path) -> bool:
    try:
        return bool(json.loads(state.read_bytes()))
    except ValueError:
        return False
