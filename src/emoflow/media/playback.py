"""Each turn's sound, small enough to go inside the report."""

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError
from emoflow.media import audio
from emoflow.media.clips import Media, in_time_order
from emoflow.media.problems import Problems

# A transcript's times often cut into the first and the last word.
_MARGIN_S = 0.2


def sounds(conversation: Conversation, media: Media | None) -> dict[int, bytes]:
    """By utterance id, as mp3."""
    if media is None:
        return {}
    found, problems = {}, Problems(conversation, "no sound in the report")
    for utterance in in_time_order(conversation):
        try:
            clip = media.clip(conversation, utterance, "audio")
            wider = clip._replace(start_s=clip.start_s - _MARGIN_S, end_s=clip.end_s + _MARGIN_S)
            found[utterance.id] = audio.encoded(media.samples(wider), "mp3")
        except InputError as error:
            problems.add(utterance.id, error)
    problems.report()
    return found
