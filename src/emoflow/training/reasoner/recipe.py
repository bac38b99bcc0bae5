"""The recipe for training a reasoner. Defaults come from tables 3 and 4 of the ECFlow paper."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from emoflow.core.errors import short_repr
from emoflow.core.rewards import WEIGHTS
from emoflow.models.manifest import Count, Positive, Share
from emoflow.reasoner.prompt import Modalities, TrainedStyle
from emoflow.training.recipe import Inputs, LabelMap, Name, Part, Rate, Temperature, Weight
from emoflow.training.recipe_file import VERSION, Section, read_recipe

TINY = "tiny"
"""The value of `model.base` that creates a very small model with random weights."""

_CUSTOM_REWARD = re.compile(r"\w+(\.\w+)*:\w+")


class Data(Section, frozen=True, kw_only=True):
    train: Inputs
    valid: Inputs | Part
    test: str | tuple[str, ...] | Part = ()
    labels: LabelMap = {}
    allow_overlap: bool = False


class Model(Section, frozen=True, kw_only=True):
    base: str = "Qwen/Qwen2.5-7B-Instruct"
    revision: str = "main"
    lora_rank: Count = 0
    """With 0, every weight is trained."""
    lora_alpha: Positive = 32


class Prompt(Section, frozen=True, kw_only=True):
    style: TrainedStyle = "appraisal"
    modalities: Modalities = "T"
    max_answer_tokens: Positive = 6144


class Sft(Section, frozen=True, kw_only=True):
    epochs: Positive = 5
    batch_size: Positive = 32
    micro_batch_size: Positive = 4
    learning_rate: Rate = 2e-5
    weight_decay: Weight = 0.01
    warmup: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.03
    max_tokens: Positive = 32_768
    """A longer example is left out, never cut."""
    conversations: Count = 0
    """Train on a random sample of this many conversations that fit. 0 means all of them."""


class Grpo(Section, frozen=True, kw_only=True):
    epochs: Positive = 5
    prompts_per_rollout: Positive = 64
    prompts_per_update: Positive = 16
    group_size: Annotated[int, msgspec.Meta(ge=2)] = 16
    micro_batch_size: Positive = 4
    """Counted in answers, not prompts."""
    learning_rate: Rate = 1e-6
    weight_decay: Weight = 0.01
    clip_low: Share = 0.2
    clip_high: Weight = 0.28
    kl: Weight = 0.0
    temperature: Temperature = 0.7
    loss: Literal["grpo", "dapo"] = "grpo"
    """"grpo" averages over each answer's tokens, then over answers; "dapo" over all tokens."""
    resample_rounds: Count = 0
    """DAPO's dynamic sampling: extra rollouts that replace groups whose rewards are all equal."""
    max_prompt_tokens: Positive = 6144
    conversations: Count = 0
    vllm: bool = False
    fresh: bool = False
    """Leave out the conversations on which SFT trained the starting model."""

    def __post_init__(self) -> None:
        if self.prompts_per_rollout % self.prompts_per_update:
            raise ValueError("prompts_per_rollout must be a multiple of prompts_per_update")


class Run(Section, frozen=True, kw_only=True):
    """The settings that may be changed when a run is resumed."""

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    recompute_activations: bool = True
    checkpoint_steps: Positive = 20
    score_before: bool = False
    score_batch_size: Positive = 16
    vllm_memory: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.3
    """The share of each GPU's memory that vLLM takes for its copy of the weights and its cache."""


class Recipe(Section, frozen=True, kw_only=True):
    version: int = VERSION
    family: Literal["reasoner"]
    name: Name
    stages: Literal["sft", "grpo", "sft+grpo"]
    terms: str = ""
    needs: dict[str, str] = {}
    """Data that the user must provide. It is shown if the recipe's data cannot be read."""
    paper: dict[str, float] = {}
    """The published scores of this run, to print beside the measured ones."""
    seed: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 1
    start_from: str = ""
    data: Data
    model: Model = Model()
    prompt: Prompt = Prompt()
    sft: Sft = Sft()
    grpo: Grpo = Grpo()
    rewards: dict[str, Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]] = {}
    """The weight of each reward term. A term that is left out keeps the paper's weight."""
    run: Run = Run()

    def __post_init__(self) -> None:
        for term in self.rewards:
            if term not in WEIGHTS and not _CUSTOM_REWARD.fullmatch(term):
                raise ValueError(
                    f"rewards has {short_repr(term)};"
                    f" use module:function or one of {', '.join(WEIGHTS)}"
                )
        if not any({**WEIGHTS, **self.rewards}.values()):
            raise ValueError("every reward has the weight 0")
        if self.grpo.fresh and self.stages == "grpo" and not self.start_from:
            raise ValueError("grpo.fresh needs a model from SFT; set start_from")
        if self.model.base == TINY and self.model.lora_rank and not self.start_from:
            raise ValueError(
                "LoRA cannot train the tiny model's random weights; set model.lora_rank = 0"
            )

    def source(self, folder: str) -> tuple[str, str | None]:
        """The name and revision to load: `folder` if it is given, or else the base model."""
        return (folder, None) if folder else (self.model.base, self.model.revision)


def load_recipe(path: Path, overrides: Sequence[str] = ()) -> Recipe:
    recipe = read_recipe(path, overrides, Recipe, "docs/reasoner.md")
    return replace(recipe, rewards={**WEIGHTS, **recipe.rewards})
