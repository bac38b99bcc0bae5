"""Train a model from a recipe. Run it again to resume."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from emoflow.cli.arguments import add_recipe
from emoflow.extras import require


def configure(parser: argparse.ArgumentParser) -> None:
    add_recipe(parser, "the model folder (default: runs/NAME)")


def run(arguments: argparse.Namespace) -> None:
    from emoflow.training.recipe_file import read_fields

    family = read_fields(arguments.recipe, arguments.overrides).get("family")
    trainer = {"reasoner": _reasoner, "twostep": _twostep}.get(str(family), _encoder)
    # Of several processes, only the first has a result.
    if result := trainer(arguments):
        print(json.dumps(result, indent=2))


def _encoder(arguments: argparse.Namespace) -> dict[str, Any]:
    from emoflow.training.recipe import load_recipe

    recipe = load_recipe(arguments.recipe, arguments.overrides)
    require("train", "training")

    from emoflow.training.comparison import score_on_test
    from emoflow.training.encoder.trainer import train

    folder = arguments.output or Path("runs", recipe.name)
    result = {"model": str(folder), "valid": train(recipe, folder).valid_scores}
    return result | ({"test": score_on_test(recipe, folder)} if recipe.data.test else {})


def _reasoner(arguments: argparse.Namespace) -> dict[str, Any] | None:
    from emoflow.training.reasoner.recipe import load_recipe
    from emoflow.training.reasoner.rows import load_sets

    recipe = load_recipe(arguments.recipe, arguments.overrides)
    sets = load_sets(recipe)
    require("llm", "training an LLM")

    from emoflow.training.reasoner.trainer import train

    # The libraries print their progress to standard output.
    with redirect_stdout(sys.stderr):
        return train(recipe, sets, arguments.output or Path("runs", recipe.name))


def _twostep(arguments: argparse.Namespace) -> dict[str, Any]:
    from emoflow.training.twostep.recipe import load_recipe

    recipe = load_recipe(arguments.recipe, arguments.overrides)
    require("train", "training")

    from emoflow.training.twostep.trainer import train

    with redirect_stdout(sys.stderr):
        return train(recipe, arguments.output or Path("runs", recipe.name))
