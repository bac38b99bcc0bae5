"""Store a model's quantisation divisors beside its weights, so every machine builds one graph.

`emoflow train` does this. For an older folder, run `python -m emoflow.encoder.divisors FOLDER...`.
"""

import hashlib
import sys
from pathlib import Path

from msgspec.structs import replace
from safetensors.numpy import save

from emoflow.core.errors import ModelError
from emoflow.encoder import base
from emoflow.encoder.graph import measure_divisors
from emoflow.encoder.manifest import DIVISORS_FILE, Manifest, ModelFolder
from emoflow.models.manifest import MANIFEST_FILE
from emoflow.storage import replacing


def write_divisors(model: ModelFolder, base_folder: Path) -> Manifest:
    """Write the file, and return the manifest with its checksum. The caller saves the manifest."""
    content = save(measure_divisors(model, base_folder, model.path))
    with replacing(model.path / DIVISORS_FILE) as draft:
        draft.write_bytes(content)
    return replace(model.manifest, divisors_sha256=hashlib.sha256(content).hexdigest())


def add_divisors(folder: Path) -> None:
    """Add divisors to a finished model folder that has none. The model's name does not change."""
    model = ModelFolder.open(folder)
    if not model.manifest.divisors_sha256:
        manifest = write_divisors(model, base.locate(model.manifest.base))
        with replacing(folder / MANIFEST_FILE) as draft:
            draft.write_bytes(manifest.to_json())


if __name__ == "__main__":
    try:
        for argument in sys.argv[1:]:
            add_divisors(Path(argument))
    except ModelError as error:
        sys.exit(str(error))
