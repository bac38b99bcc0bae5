"""Where emoflow keeps downloads and built models, and how it writes a file without risk."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import TextIO

import platformdirs

from emoflow.core.errors import InputError, ModelError

_DRAFT = "draft"
_LOCK = "lock"
_DAY_S = 24 * 60 * 60
_TIMEOUT_S = 60
_CHUNK_BYTES = 2**16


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


def follow_umask(file: Path) -> None:
    """Give a file the permissions of any new one.

    onnx, safetensors and pooch write files that only their owner can read, so a cache or a model
    that one user built, as in a container's image, would fail for the user who runs it.
    """
    # Python cannot read the umask without changing it for every thread, but a new file shows it.
    with drafting(file) as new:
        new.touch()
        _set_mode(file, new.stat().st_mode)


def _set_mode(file: Path, mode: int) -> None:
    # Some disks have one mode for all files, and refuse any call to set it.
    if file.stat().st_mode != mode:
        file.chmod(mode)


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """An unused path for a file or a folder, which the block may then rename to `target`.

    It lies in a hidden folder with a lock. The system frees the lock when the process ends, which
    lets a later run tell the draft of a killed run from one that is still being written.
    """
    # Imported here because it brings asyncio, which a run that writes no file can do without.
    from filelock import FileLock

    remove_abandoned_drafts(target.parent)
    # On the same disk as the target, so that the rename is atomic.
    folder = target.with_name(f".emoflow-{uuid.uuid4().hex}.part")
    folder.mkdir()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        # On a disk without locks, no other run can take this one either, so the draft is safe.
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(folder / _LOCK))
        yield folder / _DRAFT


def remove_abandoned_drafts(folder: Path, pattern: str = ".emoflow-*.part") -> None:
    """Remove what killed runs left in `folder`, as far as this user may."""
    for path in folder.glob(pattern):
        with suppress(OSError, NotImplementedError):
            if path.is_symlink() or not _is_abandoned(path):
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _is_abandoned(path: Path) -> bool:
    from filelock import FileLock, Timeout

    if not (path / _DRAFT).exists():
        # Its writer may be about to take the lock, or be version 0.1.0, which took none.
        return time.time() - path.stat().st_mtime > _DAY_S
    try:
        with FileLock(path / _LOCK, timeout=0):
            return True
    except Timeout:
        return False


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/null: renaming a file over it would destroy it.
        yield path
        return
    target = path.resolve()
    with ExitStack() as stack:
        try:
            draft = stack.enter_context(drafting(target))
            draft.touch()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        if target.exists():
            shutil.copymode(target, draft)
        mode = draft.stat().st_mode
        yield draft
        # A library may have put a private file of its own in the draft's place.
        _set_mode(draft, mode)
        flush(draft)
        try:
            draft.replace(target)
        except PermissionError as error:
            # Windows cannot replace a file that is open, such as a workbook in Excel.
            reason = f"{error.strerror}; if another program has this file open, close it"
            raise PermissionError(error.errno, reason, str(path)) from None


def download_file(url: str, checksum: str, path: Path, *, show_progress: bool = False) -> None:
    """Raises OSError if the download fails, and ValueError if its SHA-256 is not `checksum`."""
    import pooch

    pooch.get_logger().setLevel("ERROR")
    downloader = pooch.HTTPDownloader(show_progress, _CHUNK_BYTES, timeout=_TIMEOUT_S)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Alone, pooch leaves a file that only its owner can read, or half of one after a kill.
    with replacing(path) as draft:
        pooch.retrieve(url, checksum, draft.name, draft.parent, downloader=downloader)


def backup_path(path: Path) -> Path:
    """The first unused name of NAME.previous.EXT, NAME.previous-2.EXT, and so on."""
    marks = chain([""], (f"-{number}" for number in count(2)))
    names = (path.with_name(f"{path.stem}.previous{mark}{path.suffix}") for mark in marks)
    return next(name for name in names if not name.exists())


@contextmanager
def file_lock(path: Path) -> Iterator[None]:
    """Keep other emoflow commands from rewriting `path`. The holder may take it again."""
    from filelock import FileLock, Timeout

    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()
    with ExitStack() as stack:
        try:
            lock = FileLock(cache_folder() / "locks" / name, is_singleton=True)
            stack.enter_context(lock.acquire(blocking=False))
        except Timeout:
            raise InputError(
                f"{path} is in use by another emoflow command, such as `review`; end that first"
            ) from None
        except OSError:
            # The cache is read-only, as in many containers. `review` still notices a changed file.
            pass
        yield
