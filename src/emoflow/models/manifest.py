"""What the manifests of all families share, and finding a model's folder by its name."""

from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from emoflow.core.errors import ModelError

VERSION = 1
MANIFEST_FILE = "manifest.json"
PACKAGED = Path(__file__).parents[1] / "encoder" / "models"

T = TypeVar("T")
Positive = Annotated[int, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class TrainingSet(msgspec.Struct, frozen=True):
    name: str
    conversations: int
    sha256: str
    """The checksum of its speakers, text and labels."""


class Header(msgspec.Struct, frozen=True):
    """The fields that can be read without knowing the family."""

    version: int
    family: str = ""
    languages: tuple[str, ...] = ()


def read_manifest(folder: Path, kind: type[T], family: str | None = None) -> T:
    """Read a folder's manifest as `kind`. With `family`, one of another family is refused."""
    file = folder / MANIFEST_FILE
    try:
        content = file.read_bytes()
        header = msgspec.json.decode(content, type=Header)
        if header.version != VERSION:
            raise ModelError(
                f"{file}: this emoflow reads version {VERSION}, not {header.version};"
                " upgrade emoflow"
            )
        if family and header.family not in ("", family):
            raise ModelError(
                f"{folder} is of the {header.family} family; give a model of the {family} family"
            )
        return msgspec.json.decode(content, type=kind)
    except OSError as error:
        raise unfinished_folder(error) from None
    except msgspec.DecodeError as error:
        raise ModelError(f"{file}: {error}; restore the file or train again") from None


def unfinished_folder(error: OSError) -> ModelError:
    return ModelError(
        f"{error.filename}: {error.strerror}; give a folder that `emoflow train` finished"
    )


def packaged_names() -> list[str]:
    return sorted(file.parent.name for file in PACKAGED.glob(f"*/{MANIFEST_FILE}"))


def find_folder(model: str | Path) -> Path:
    """The folder of a packaged model's name. Anything else must be the path of a folder."""
    names = packaged_names()
    if model in names:
        return PACKAGED / model
    if not Path(model).is_dir():
        raise ModelError(
            f"{model}: there is no such model;"
            f" use {', '.join(names)}, a folder that `emoflow train` wrote, or an http(s) URL"
        )
    return Path(model)
