"""Where emoflow keeps downloads and built models, and how it writes a file without risk."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import platformdirs

from emoflow.core.errors import InputError, ModelError


def cache_folder() -> Path:
    return Path(os.environ.get("EMOFLOW_CACHE") or platformdirs.user_cache_path("emoflow"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_sha256(folder: Path) -> str:
    """Of the weights in a Hugging Face model's folder."""
    files = sorted(folder.glob("*.safetensors"))
    if not files:
        raise ModelError(f"{folder} has no .safetensors weights; give a whole model folder")
    return hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()


def text_file(path: Path) -> TextIO:
    # Half of an emoji cannot be written as UTF-8; its backslash form is also its JSON form.
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def flush(path: Path) -> None:
    """Put a file on the disk before it is renamed, so that a power cut leaves no empty one."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def draft_beside(target: Path) -> Path:
    """A hidden, unused name on the same disk, from which a rename is atomic."""
    return target.with_name(f".emoflow-{uuid.uuid4().hex}.part")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null: renaming a file over it would destroy it.
        yield path
        return
    target = path.resolve()
    draft = draft_beside(target)
    try:
        try:
            draft.touch()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        flush(draft)
        try:
            draft.replace(target)
        except PermissionError as error:
            # Windows cannot replace a file that is open, such as a workbook in Excel.
            reason = f"{error.strerror}; if another program has this file open, close it"
            raise PermissionError(error.errno, reason, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Keep other emoflow commands from rewriting `path` meanwhile."""
    from filelock import FileLock, Timeout

    locks = cache_folder() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    try:
        lock = FileLock(locks / name).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{path} is in use by `review` or `traces`; end that first") from None
    with lock:
        yield
