"""The labelled conversations that a recipe names."""

import hashlib
import json

from emoflow.core.conversation import Analysis
from emoflow.datasets import splits
from emoflow.encoder.manifest import TrainingSet


def load_sets(names: str | tuple[str, ...]) -> tuple[list[Analysis], tuple[TrainingSet, ...]]:
    """The conversations of every named split or path, and what the manifest says of each."""
    analyses: list[Analysis] = []
    described = []
    for name in [names] if isinstance(names, str) else names:
        loaded = splits.labelled(splits.load(name))
        digest = hashlib.sha256()
        for analysis in loaded:
            turns = [(u.speaker, u.text, u.emotion) for u in analysis.utterances]
            triplets = [(t.emotion_id, t.cause_id, t.emotion, t.span) for t in analysis.triplets]
            digest.update(json.dumps([turns, triplets]).encode())
        described.append(TrainingSet(name, len(loaded), digest.hexdigest()))
        analyses += loaded
    return analyses, tuple(described)
