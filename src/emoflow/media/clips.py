"""Find an utterance's audio or video: its own clip file, or a time range of a recording."""

from collections import defaultdict
from pathlib import Path, PurePath, PureWindowsPath
from typing import Literal, NamedTuple

from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.media.audio import AudioReader, Samples
from emoflow.media.options import CHANNEL_KEY

Kind = Literal["audio", "video"]

MAX_CLIP_S = 120
"""Only this many seconds of a longer utterance are used."""

_CLIP_NAME_KEYS = ("video", "video_name", "clip", "audio", "utterance_name")
# The duration of an utterance that has no end time and no later utterance.
_DEFAULT_DURATION_S = 30
_KIND_BY_SUFFIX: dict[str, Kind] = {
    **dict.fromkeys(".aac .amr .flac .m4a .mp3 .ogg .opus .wav .wma".split(), "audio"),
    **dict.fromkeys(".avi .m4v .mkv .mov .mp4 .mpg .webm .wmv".split(), "video"),
}


class Clip(NamedTuple):
    path: Path
    start_s: float = 0
    end_s: float = MAX_CLIP_S
    channel: int | None = None


class Media:
    def __init__(self, path: Path) -> None:
        """`path` is a recording or a folder.

        Only files listed here are opened, so a name in a record cannot point outside the folder.
        """
        if not path.exists():
            raise InputError(f"{path}: there is no such recording or folder; check the path")
        self.path = path
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        for file in sorted(path.rglob("*")):
            if file.suffix.lower() in _KIND_BY_SUFFIX and file.is_file():
                self._files[file.stem.casefold()].append(file)
        self._readers: dict[int | None, AudioReader] = {}

    def clip(self, conversation: Conversation, utterance: Utterance, kind: Kind) -> Clip:
        if not self.path.is_dir():
            return _clip_from_times(self.path, conversation, utterance)
        names = _clip_names(conversation, utterance)
        if clip_file := self._find(names, kind):
            return Clip(clip_file)
        recording_names = [conversation.id, PurePath(conversation.source or "").stem]
        if recording := self._find(recording_names, kind):
            return _clip_from_times(recording, conversation, utterance)
        raise InputError(
            f"{self.path} has no clip {short_repr(names[0])} and no recording"
            f" {short_repr(conversation.id)}; add one of them"
        )

    def _find(self, names: list[str], kind: Kind) -> Path | None:
        for name in names:
            files = self._files.get(name.casefold(), [])
            same_kind = [file for file in files if _KIND_BY_SUFFIX[file.suffix.lower()] == kind]
            files = same_kind or files
            if len({file.parent for file in files}) > 1:
                raise InputError(
                    f"{short_list(files)} have the same name; give only the folder that you mean"
                )
            if files:
                return files[0]
        return None

    def samples(self, clip: Clip) -> Samples:
        reader = self._readers.get(clip.channel)
        if reader is None or reader.path != clip.path:
            reader = self._readers[clip.channel] = AudioReader(clip.path, clip.channel)
        return reader.read(clip.start_s, clip.end_s)


def in_time_order(conversation: Conversation) -> list[Utterance]:
    """The utterances by start time, so that their audio can be read in one pass."""
    return sorted(conversation.utterances, key=lambda utterance: utterance.start_s or 0)


def _clip_names(conversation: Conversation, utterance: Utterance) -> list[str]:
    """The clip names in the utterance's `meta`, or else the names that the benchmarks use.

    MELD numbers its clips by its own `utterance_id`. ECF and MECAD use the utterance's position.
    """
    meta = {key.casefold(): value for key, value in utterance.meta.items()}
    # In ECF's pipe format this field holds an episode and its times, not a file name.
    values = (str(meta[key]) for key in _CLIP_NAME_KEYS if meta.get(key))
    paths = (PureWindowsPath(name) for name in values if ": " not in name)
    names = [path.stem if path.suffix.lower() in _KIND_BY_SUFFIX else path.name for path in paths]
    if names:
        return names
    if "utterance_id" in meta:
        return [f"dia{conversation.id}_utt{meta['utterance_id']}"]
    return [f"dia{conversation.id}utt{utterance.id}", f"{conversation.id}_{utterance.id}"]


def _clip_from_times(path: Path, conversation: Conversation, utterance: Utterance) -> Clip:
    start, end = utterance.start_s, utterance.end_s
    if start is None:
        raise InputError("it has no start_s; give a transcript with times, or a folder of clips")
    if end is None:
        following = conversation.utterances[utterance.id : utterance.id + 5]
        later = (u.start_s for u in following if u.start_s and u.start_s > start)
        end = next(later, start + _DEFAULT_DURATION_S)
    if end < max(start, 0):
        raise InputError(f"it ends at {end} s, before it starts; correct its times")
    number = utterance.meta.get(CHANNEL_KEY)
    channel = number - 1 if isinstance(number, int) and number in (1, 2) else None
    return Clip(path, max(start, 0), min(end, start + MAX_CLIP_S), channel)
