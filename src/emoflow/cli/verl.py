"""Write a GRPO recipe as verl's data files and launch script."""

import argparse
from pathlib import Path

from emoflow.cli.arguments import add_recipe


def configure(parser: argparse.ArgumentParser) -> None:
    add_recipe(parser, "the folder to write (default: runs/NAME-verl)")


def run(arguments: argparse.Namespace) -> None:
    from emoflow.training.reasoner.recipe import load_recipe
    from emoflow.training.reasoner.verl import export

    recipe = load_recipe(arguments.recipe, arguments.overrides)
    print(export(recipe, arguments.output or Path("runs", f"{recipe.name}-verl")))
