"""Encode each turn's audio, small enough to embed in the report."""

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.media import audio
from emoflow.media.clips import Media, in_time_order
from emoflow.media.problems import Problems

# Added at both ends, because a transcript's times often cut off part of the first or last word.
_MARGIN_S = 0.2


def sounds(conversation: Conversation, media: Media | None) -> dict[int, bytes]:
    """Each utterance's audio as mp3 bytes, by utterance id."""
    if media is None:
        return {}
    mp3_by_id, problems = {}, Problems(conversation, "no sound in the report")
    for utterance in in_time_order(conversation):
        try:
            clip = media.clip(conversation, utterance, "audio")
            wider = clip._replace(start_s=clip.start_s - _MARGIN_S, end_s=clip.end_s + _MARGIN_S)
            mp3_by_id[utterance.id] = audio.encode(media.samples(wider), "mp3")
        except InputError as error:
            problems.add(utterance.id, error)
    problems.report()
    return mp3_by_id
