"""A finished run's scores on `data.test`, beside those of the model that it started from."""

from collections.abc import Sequence
from pathlib import Path

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis
from emoflow.core.counts import count, total
from emoflow.core.metrics import scores, turn_scores
from emoflow.encoder import runtime
from emoflow.encoder.manifest import ModelFolder
from emoflow.evaluation.scoring import rounded
from emoflow.training.data import load_splits
from emoflow.training.recipe import Recipe


def score_on_test(recipe: Recipe, folder: Path) -> dict[str, object]:
    """Score the model before and after training, each loaded as `analyze` loads it."""
    gold = [analysis for found in load_splits(recipe.data).test.values() for analysis in found]
    models = {"before": ModelFolder.find(recipe.start_from)} if recipe.start_from else {}
    models["after"] = ModelFolder.open(folder)
    return {"conversations": len(gold)} | {name: _scores(m, gold) for name, m in models.items()}


def _scores(model: ModelFolder, gold: Sequence[Analysis]) -> dict[str, float]:
    pairs = zip(gold, runtime.load(model).analyze(gold), strict=True)
    counts = total(count(a.speakers, Answer.of(a), Answer.of(found)) for a, found in pairs)
    # The run chooses new thresholds, so 6 Avg may move only because the false alarms did.
    found: dict[str, float] = rounded(scores(counts) | turn_scores(counts))
    return found
