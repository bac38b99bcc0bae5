"""The encoder family's entry in the table of families."""

from dataclasses import replace
from pathlib import Path

from emoflow.encoder import runtime
from emoflow.encoder.manifest import ModelFolder
from emoflow.encoder.model import EncoderModel
from emoflow.models.families import LoadOptions

# A model's own thresholds are for P(emotion) × P(cause). A given emotion leaves only P(cause).
CAUSE_THRESHOLD = 0.4
# The labels differ from the usual ones, so a record must say so, and `--resume` must not mix them.
_PAST_ONLY_SUFFIX = "+past-only"


def load(model: str | Path, options: LoadOptions) -> EncoderModel:
    folder = ModelFolder.find(model)
    if options.min_confidence:
        folder = folder.with_threshold(options.min_confidence)
    elif options.gold_emotions:
        folder = folder.with_threshold(CAUSE_THRESHOLD)
    loaded = runtime.load(folder, use_gpu=options.use_gpu, low_latency=options.low_latency)
    if options.past_only:
        loaded = replace(loaded, name=loaded.name + _PAST_ONLY_SUFFIX, past_only=True)
    return replace(loaded, gold_emotions=options.gold_emotions)
