"""A two-step recipe. Its defaults are the paper's settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from emoflow.models.manifest import Count, Positive
from emoflow.training.recipe import Data, Inputs, LabelMap, Name, Part, Rate, Weight
from emoflow.training.recipe_file import VERSION, Section, read_recipe
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout


class Conversations(Section, frozen=True, kw_only=True):
    train: Inputs
    valid: Inputs | Part
    test: str | tuple[str, ...] | Part = ()
    allow_overlap: bool = False
    labels: LabelMap | msgspec.UnsetType = msgspec.UNSET

    def as_data(self) -> Data:
        return Data(**msgspec.structs.asdict(self))


class Classifier(ClassifierLayout, frozen=True, kw_only=True):
    base: str = "FacebookAI/roberta-base"
    revision: str = "main"
    frozen_layers: Count = 0
    class_weights: bool = True
    epochs: Positive = 20
    batch_size: Positive = 32
    learning_rate: Rate = 5e-5
    warmup_steps: Count = 500
    weight_decay: Weight = 0.01


class Extractor(ExtractorLayout, frozen=True, kw_only=True):
    base: str = "deepset/roberta-base-squad2"
    revision: str = "main"
    frozen_layers: Count = 0
    epochs: Positive = 5
    batch_size: Positive = 12
    learning_rate: Rate = 2e-5
    warmup_steps: Count = 0
    weight_decay: Weight = 0.01


class Run(Section, frozen=True, kw_only=True):
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"


class Recipe(Section, frozen=True, kw_only=True):
    version: int = VERSION
    family: Literal["twostep"] = "twostep"
    name: Name
    terms: str = ""
    languages: tuple[str, ...] = ("en",)
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 1
    data: Conversations
    classifier: Classifier = Classifier()
    extractor: Extractor = Extractor()
    run: Run = Run()
    paper: dict[str, float] = {}
    """The paper's figures for this recipe, which are printed beside its own."""


def load_recipe(path: Path, overrides: Sequence[str] = ()) -> Recipe:
    return read_recipe(path, overrides, Recipe, "docs/twostep.md")
