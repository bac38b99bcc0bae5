"""Train a model from a recipe. Run it again to resume."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path

from emoflow.cli.values import assignment
from emoflow.core.errors import ModelError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="the model folder (default: runs/NAME)"
    )
    parser.add_argument(
        "--set",
        dest="overrides",
        type=assignment,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one key of the recipe, such as train.epochs=1; may be repeated",
    )


def run(arguments: argparse.Namespace) -> None:
    from emoflow.training.recipe import load_recipe

    recipe = load_recipe(arguments.recipe, arguments.overrides)
    if not all(map(find_spec, ("torch", "transformers", "peft", "tomli_w"))):
        raise ModelError('training needs the train extra; in the checkout, pip install ".[train]"')

    from emoflow.training.comparison import compared
    from emoflow.training.encoder.trainer import train

    folder = arguments.output or Path("runs", recipe.name)
    result = {"model": str(folder), "valid": train(recipe, folder).valid_scores}
    if recipe.data.test:
        result["test"] = compared(recipe, folder)
    print(json.dumps(result, indent=2))
