"""Turn the files that a trainer saved into a model folder."""

from pathlib import Path

import msgspec
import torch
from peft import PeftModel

from emoflow.models.manifest import MANIFEST_FILE
from emoflow.reasoner.folder import LlmFolder, Manifest
from emoflow.reasoner.local import load_pretrained
from emoflow.storage import folder_sha256, follow_umask, replacing
from emoflow.training.reasoner.recipe import Recipe
from emoflow.training.reasoner.rows import Sets
from emoflow.training.recipe_file import RECIPE_FILE


def write_folder(
    recipe: Recipe, sets: Sets, parent: LlmFolder | None, saved: Path, folder: Path
) -> None:
    """Write a complete model with no adapter and no pickle, so that any server can load it."""
    if recipe.model.lora_rank:
        name, revision = recipe.source(str(parent.path) if parent else "")
        # Merge in fp32. In bf16, much of a small adapter's effect would be lost to rounding.
        base, _ = load_pretrained(name, revision=revision, dtype=torch.float32)
        PeftModel.from_pretrained(base, saved).merge_and_unload().save_pretrained(saved)
    for file in saved.iterdir():
        if file.suffix not in (".bin", ".md") and not file.name.startswith("adapter_"):
            file.replace(folder / file.name)
    for weights in list(folder.glob("*.safetensors")):
        follow_umask(weights)
    inherited = parent.manifest if parent else None
    manifest = Manifest(
        name=recipe.name,
        terms="; and ".join(
            dict.fromkeys(filter(None, (inherited.terms if inherited else None, recipe.terms)))
        ),
        base=inherited.base if inherited else parent.title if parent else recipe.model.base,
        started_from=f"{parent.title}@{parent.digest[:6]}" if parent else None,
        style=recipe.prompt.style,
        modalities=recipe.prompt.modalities,
        max_tokens=recipe.prompt.max_answer_tokens,
        weights_sha256=folder_sha256(folder),
        trained_on=sets.train.described,
    )
    # The manifest is written last, so a folder that has one is complete.
    for file_name, content in (
        (RECIPE_FILE, msgspec.toml.encode(recipe)),
        (MANIFEST_FILE, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"),
    ):
        with replacing(folder / file_name) as draft:
            draft.write_bytes(content)
