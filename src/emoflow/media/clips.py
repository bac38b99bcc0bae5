"""Finding each utterance in the media: a clip of its own, or a stretch of a whole recording."""

from collections import defaultdict
from pathlib import Path, PurePath, PureWindowsPath
from typing import Literal, NamedTuple

from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.errors import InputError, short_list, short_repr
from emoflow.media.audio import Samples, Tape
from emoflow.media.options import CHANNEL_KEY

Kind = Literal["audio", "video"]

LONGEST_S = 120
"""Of a longer utterance, only this much is heard and seen."""

_NAME_KEYS = ("video", "video_name", "clip", "audio", "utterance_name")
_LAST_TURN_S = 30
_ENDINGS: dict[str, Kind] = {
    **dict.fromkeys(".aac .amr .flac .m4a .mp3 .ogg .opus .wav .wma".split(), "audio"),
    **dict.fromkeys(".avi .m4v .mkv .mov .mp4 .mpg .webm .wmv".split(), "video"),
}


class Clip(NamedTuple):
    path: Path
    start_s: float = 0
    end_s: float = LONGEST_S
    channel: int | None = None


class Media:
    def __init__(self, path: Path) -> None:
        """A recording, or a folder. No name in a record leads to a file outside that folder."""
        if not path.exists():
            raise InputError(f"{path}: there is no such recording or folder; check the path")
        self.path = path
        self._files: defaultdict[str, list[Path]] = defaultdict(list)
        for file in sorted(path.rglob("*")):
            if file.suffix.lower() in _ENDINGS and file.is_file():
                self._files[file.stem.casefold()].append(file)
        self._tapes: dict[int | None, Tape] = {}

    def clip(self, conversation: Conversation, utterance: Utterance, kind: Kind) -> Clip:
        if not self.path.is_dir():
            return _stretch(self.path, conversation, utterance)
        names = _clip_names(conversation, utterance)
        if own := self._find(names, kind):
            return Clip(own)
        if whole := self._find([conversation.id, PurePath(conversation.source or "").stem], kind):
            return _stretch(whole, conversation, utterance)
        raise InputError(
            f"{self.path} has no clip {short_repr(names[0])} and no recording"
            f" {short_repr(conversation.id)};"
            " add one"
        )

    def _find(self, names: list[str], kind: Kind) -> Path | None:
        for name in names:
            files = self._files.get(name.casefold(), [])
            files = [file for file in files if _ENDINGS[file.suffix.lower()] == kind] or files
            if len({file.parent for file in files}) > 1:
                raise InputError(
                    f"{short_list(files)} share a name; give the one folder that is meant"
                )
            if files:
                return files[0]
        return None

    def samples(self, clip: Clip) -> Samples:
        tape = self._tapes.get(clip.channel)
        if tape is None or tape.path != clip.path:
            tape = self._tapes[clip.channel] = Tape(clip.path, clip.channel)
        return tape.cut(clip.start_s, clip.end_s)


def in_time_order(conversation: Conversation) -> list[Utterance]:
    """The order in which a recording gives its cuts in one pass."""
    return sorted(conversation.utterances, key=lambda utterance: utterance.start_s or 0)


def _clip_names(conversation: Conversation, utterance: Utterance) -> list[str]:
    """As the record names it, else as ECF and MECAD would. MELD counts in its own way."""
    meta = {key.casefold(): value for key, value in utterance.meta.items()}
    # ECF's pipe format has an episode and its times in that place.
    written = (str(meta[key]) for key in _NAME_KEYS if meta.get(key))
    paths = (PureWindowsPath(name) for name in written if ": " not in name)
    if given := [path.stem if path.suffix.lower() in _ENDINGS else path.name for path in paths]:
        return given
    if "utterance_id" in meta:
        return [f"dia{conversation.id}_utt{meta['utterance_id']}"]
    return [f"dia{conversation.id}utt{utterance.id}", f"{conversation.id}_{utterance.id}"]


def _stretch(path: Path, conversation: Conversation, utterance: Utterance) -> Clip:
    start, end = utterance.start_s, utterance.end_s
    if start is None:
        raise InputError("it has no start_s; give a transcript with times, or a folder of clips")
    if end is None:
        following = conversation.utterances[utterance.id : utterance.id + 5]
        later = (u.start_s for u in following if u.start_s and u.start_s > start)
        end = next(later, start + _LAST_TURN_S)
    if end < max(start, 0):
        raise InputError(f"it ends at {end} s, before it starts; correct its times")
    number = utterance.meta.get(CHANNEL_KEY)
    channel = number - 1 if isinstance(number, int) and number in (1, 2) else None
    return Clip(path, max(start, 0), min(end, start + LONGEST_S), channel)
