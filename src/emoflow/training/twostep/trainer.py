"""Run a two-step recipe, and write its model folder."""

import hashlib
import logging
import os
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import torch

from emoflow.core.emotions import LABELS
from emoflow.core.errors import InputError
from emoflow.core.question_answering import ANSWER_SCORES
from emoflow.datasets.splits import labelled
from emoflow.models import families
from emoflow.models.manifest import MANIFEST_FILE
from emoflow.storage import folder_sha256, replacing
from emoflow.training import progress
from emoflow.training.data import Sets, load_data, load_splits
from emoflow.training.recipe_file import RECIPE_FILE
from emoflow.training.twostep import fitting, steps
from emoflow.training.twostep.recipe import Classifier, Extractor, Recipe
from emoflow.training.twostep.tiny import TINY, tiny_model
from emoflow.twostep.manifest import (
    CLASSIFIER,
    EXTRACTOR,
    ClassifierLayout,
    ExtractorLayout,
    Manifest,
    Thresholds,
)
from emoflow.twostep.model import classify, find_answers
from emoflow.twostep.network import Network, load_pretrained

log = logging.getLogger(__name__)

R = TypeVar("R", bound=msgspec.Struct)


def train(recipe: Recipe, folder: Path) -> dict[str, Any]:
    """Run what is left of the recipe, and give its scores on the valid and test splits."""
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise InputError(
            "the two-step system trains in one process, on one GPU;"
            " run `emoflow train` without accelerate or torchrun"
        )
    if (folder / MANIFEST_FILE).exists():
        raise InputError(f"{folder} already holds a model; choose another folder with -o")
    sets = load_data(recipe.data.as_data())
    settings: dict[str, Classifier | Extractor] = {
        CLASSIFIER: recipe.classifier,
        EXTRACTOR: recipe.extractor,
    }
    # Both are prepared first, so that an error in the second shows before any training.
    prepared = [_prepare_step(step, recipe, own, sets, folder) for step, own in settings.items()]
    for job in filter(None, prepared):
        log.info("training the %s on %d examples", job[-1].name, len(job[1].examples))
        fitting.fit(*job)
    del prepared

    thresholds, scores, given = _choose_thresholds(recipe, sets, folder)
    manifest = Manifest(
        name=recipe.name,
        terms=recipe.terms,
        bases={step: own.base for step, own in settings.items()},
        languages=recipe.languages,
        classifier=_copy_fields(recipe.classifier, ClassifierLayout),
        extractor=_copy_fields(recipe.extractor, ExtractorLayout),
        thresholds=thresholds,
        weights_sha256={step: folder_sha256(folder / step) for step in settings},
        trained_on=sets.train.described,
        chosen_on=sets.valid.described,
        valid_scores=scores,
    )
    # The manifest comes last: a folder that has one is complete.
    for name, content in (
        (RECIPE_FILE, msgspec.toml.encode(recipe)),
        (MANIFEST_FILE, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"),
    ):
        with replacing(folder / name) as draft:
            draft.write_bytes(content)
    result = {"model": str(folder), "valid": scores, "valid_with_gold_emotions": given}
    if recipe.data.test:
        result["test"] = _score_on_test(recipe, folder)
    return result | ({"quoted_from_the_paper": recipe.paper} if recipe.paper else {})


def _prepare_step(
    step: str, recipe: Recipe, settings: Classifier | Extractor, sets: Sets, model_folder: Path
) -> tuple[Network, steps.Objective, Any, str, Path] | None:
    """The arguments of `fit`, or None for a step that an earlier run finished."""
    folder = model_folder / step
    inputs = (recipe.seed, settings, sets.train.described, sets.valid.described)
    run = hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()
    if any(folder.glob("*.safetensors")):
        if not progress.has_run_digest(folder, run):
            raise InputError(
                f"{folder} is from a run with another recipe or other data;"
                " delete it, or choose another folder with -o"
            )
        return None
    arguments = fitting.arguments(recipe, settings, folder / progress.CHECKPOINTS)
    torch.manual_seed(recipe.seed)
    head = {"id2label": dict(enumerate(LABELS))} if step == CLASSIFIER else {}
    if settings.base == TINY:
        texts = (u.text for analysis in sets.train.analyses for u in analysis.utterances)
        model, tokenizer = tiny_model(step, texts, **head)
    else:
        model, tokenizer = load_pretrained(
            step, settings.base, revision=settings.revision, ignore_mismatched_sizes=True, **head
        )
    positions = min(tokenizer.model_max_length, model.config.max_position_embeddings)
    if settings.max_tokens > positions:
        raise InputError(f"{settings.base} reads {positions} tokens; lower {step}.max_tokens")
    if settings.frozen_layers:
        backbone = model.base_model
        for part in (backbone.embeddings, backbone.encoder.layer[: settings.frozen_layers]):
            part.requires_grad_(False)
    progress.save_run_digest(folder, run)
    tokenizer.save_pretrained(folder)
    network = Network(model, tokenizer, folder)
    if isinstance(settings, Classifier):
        objective = steps.classifier_objective(network, settings, sets)
    else:
        objective = steps.extractor_objective(network, settings, sets)
    if not objective.examples:
        raise InputError(f"data.train has nothing for the {step} to learn; label text and causes")
    return network, objective, arguments, run, folder


def _choose_thresholds(
    recipe: Recipe, sets: Sets, folder: Path
) -> tuple[Thresholds, dict[str, float], dict[str, float]]:
    """The thresholds, and the scores with the classifier's emotions and with the gold ones."""
    gold, layout, use_gpu = sets.valid.analyses, recipe.extractor, recipe.run.device != "cpu"
    classifier, extractor = (
        Network.load(step, folder / step, use_gpu=use_gpu) for step in (CLASSIFIER, EXTRACTOR)
    )
    own = [classify(classifier, analysis, recipe.classifier, LABELS) for analysis in gold]
    runs = [
        (
            emotions,
            [
                find_answers(extractor, a, (e for e, _ in f), layout)
                for a, f in zip(gold, emotions, strict=True)
            ],
        )
        for emotions in (own, [steps.gold_labels(analysis) for analysis in gold])
    ]
    thresholds = steps.choose_thresholds(gold, *runs[0], layout)
    found, given = (steps.valid_scores(gold, *run, layout.max_causes, thresholds) for run in runs)
    return (
        thresholds,
        {key: round(value, 2) for key, value in found.items() if key not in ANSWER_SCORES},
        {key: round(given[key], 2) for key in ("weighted_f1_6", "span_strict_f1", *ANSWER_SCORES)},
    )


def _score_on_test(recipe: Recipe, folder: Path) -> dict[str, float]:
    """The finished model's scores, loaded as `analyze` loads it."""
    test_sets = load_splits(recipe.data.as_data()).test.values()
    gold = [analysis for analyses in test_sets for analysis in analyses]
    model = families.load(folder, device="cpu" if recipe.run.device == "cpu" else "auto")
    scores = steps.all_scores(gold, labelled(model.analyze(gold)))
    return {key: round(value, 2) for key, value in scores.items() if key not in ANSWER_SCORES}


def _copy_fields(settings: msgspec.Struct, kind: type[R]) -> R:
    return kind(**{key: getattr(settings, key) for key in kind.__struct_fields__})
