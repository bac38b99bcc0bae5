"""Fine-tuning: what a recipe inherits from the trained model that it starts from."""

from msgspec.structs import replace

from emoflow.core.errors import InputError
from emoflow.encoder.manifest import Layout, ModelFolder
from emoflow.training.recipe import Architecture, Recipe, load_recipe
from emoflow.training.recipe_file import RECIPE_FILE


def inherit_from(recipe: Recipe, start: ModelFolder) -> Recipe:
    """The recipe with what it inherits from `start`: architecture, layout, languages, terms."""
    manifest = start.manifest
    architecture = replace(
        load_recipe(start.path / RECIPE_FILE).model,
        base=manifest.base.name,
        revision=manifest.base.revision or Architecture().revision,
    )
    if recipe.model not in (Architecture(), architecture) or recipe.layout not in (
        Layout(),
        manifest.layout,
    ):
        raise InputError(f"[model] and [layout] come from {recipe.start_from}; leave them out")
    if architecture.labels != start.labels:
        raise InputError(
            f"{recipe.start_from}: its manifest and its {RECIPE_FILE} give different labels;"
            " restore them, or start from another model"
        )
    languages = tuple(dict.fromkeys(manifest.languages + recipe.languages))
    recipe = replace(recipe, model=architecture, layout=manifest.layout, languages=languages)
    return with_terms_of(recipe, start)


def with_terms_of(recipe: Recipe, model: ModelFolder) -> Recipe:
    """A model's terms also hold for one that starts from it or learns from it."""
    inherited = model.manifest.terms
    if inherited in recipe.terms:
        return recipe
    return replace(recipe, terms="; and ".join(filter(None, (inherited, recipe.terms))))
