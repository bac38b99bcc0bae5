"""The data sets that emoflow can download, and the local paths of their files."""

import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from emoflow.core.errors import InputError
from emoflow.storage import cache_folder, sha256


@dataclass(frozen=True)
class SourceFile:
    name: str
    """The file's path inside the data folder."""
    upstream: str
    """owner/repository/commit/path on GitHub."""
    sha256: str

    @property
    def path(self) -> Path:
        return data_folder() / self.name

    def is_intact(self) -> bool:
        return self.path.is_file() and sha256(self.path) == self.sha256


@dataclass(frozen=True)
class Source:
    about: str
    terms: str
    files: tuple[SourceFile, ...]


@cache
def sources() -> dict[str, Source]:
    listed = tomllib.loads(Path(__file__).with_name("sources.toml").read_text(encoding="utf-8"))
    return {
        name: Source(entry["about"], entry["terms"], tuple(SourceFile(**f) for f in entry["files"]))
        for name, entry in listed.items()
    }


def data_folder() -> Path:
    return Path(os.environ.get("EMOFLOW_DATA") or cache_folder() / "data")


def verified_path(name: str) -> Path:
    """The local path of a file such as `ecf/test.txt`, after checking its checksum."""
    source = name.partition("/")[0]
    file = next(file for file in sources()[source].files if file.name == name)
    if not file.is_intact():
        problem = "differs from the published file" if file.path.exists() else "is missing"
        raise InputError(
            f"{file.path} {problem}; run `emoflow data fetch {source}`,"
            " or set EMOFLOW_DATA to a folder that holds the data"
        )
    return file.path
