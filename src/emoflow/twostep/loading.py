"""The two-step family's entry in the table of families."""

from pathlib import Path

from emoflow.core.analyzer import Analyzer
from emoflow.extras import require
from emoflow.models.families import LoadOptions
from emoflow.models.manifest import find_folder
from emoflow.models.names import with_precision
from emoflow.twostep.manifest import CLASSIFIER, EXTRACTOR, TwoStepFolder


def load(model: str | Path, options: LoadOptions) -> Analyzer:
    require("train", f"running {model}", "torch", "transformers")
    folder = TwoStepFolder.open(find_folder(model))

    from emoflow.twostep.model import TwoStepModel
    from emoflow.twostep.network import Network

    def network(step: str) -> Network:
        return Network.load(step, folder.path / step, use_gpu=options.use_gpu)

    return TwoStepModel(
        name=with_precision(folder.name(options.min_confidence), "fp32"),
        folder=folder,
        classifier=None if options.gold_emotions else network(CLASSIFIER),
        extractor=network(EXTRACTOR),
        min_confidence=options.min_confidence or 0.0,
    )
