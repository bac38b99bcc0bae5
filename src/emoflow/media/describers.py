"""The sources of cues: measured prosody, a model on a server, and a small local video model."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from emoflow.chat.client import Client
from emoflow.chat.llm import Request, RequestError
from emoflow.chat.pool import map_in_order
from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.errors import EmoflowError, InputError
from emoflow.core.spans import blank_out
from emoflow.media import audio, frames, phrasing, prompts, prosody, rules, smolvlm
from emoflow.media.clips import Kind, Media, in_time_order
from emoflow.media.presets import CuePreset

CueResult = tuple[int, str | EmoflowError]
"""An utterance's id, with its cue or the error that explains why it has none."""

_LOCAL_FRAME_COUNT = 3
_MIN_AUDIO_S = 0.1


class Describer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    @property
    def summary(self) -> str:
        """The describer's name, and the tokens that it has used so far."""

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[CueResult]: ...


class ProsodyDescriber:
    name = summary = "prosody"
    kind: Kind = "audio"

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[CueResult]:
        """All utterances are measured, because each is compared with its speaker's earlier ones."""
        measurements = {}
        for utterance in in_time_order(conversation):
            try:
                samples = media.samples(media.clip(conversation, utterance, "audio"))
            except InputError as error:
                if utterance.id in ids:
                    yield utterance.id, error
            else:
                measurements[utterance.id] = prosody.measure_prosody(
                    samples, blank_out(utterance.text, utterance.skip)
                )
        for id, cue in phrasing.describe_prosody(conversation, measurements):
            if id in ids:
                yield id, cue


@dataclass(frozen=True)
class ModelDescriber:
    """Asks an audio or a video model for each cue."""

    name: str
    kind: Kind
    client: Client
    concurrency: int
    preset: CuePreset
    is_small: bool = False
    """A small model gets a simple prompt. Its invalid sentences are dropped."""

    @property
    def summary(self) -> str:
        return f"{self.name}, which used {self.client.usage}"

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[CueResult]:
        names = rules.name_words(conversation.speakers)

        def describe_one(item: tuple[Utterance, list[bytes] | InputError]) -> CueResult:
            utterance, files = item
            if isinstance(files, InputError):
                return utterance.id, files
            first = max(utterance.id - 1 - self.preset.history_turns, 0)
            turns = conversation.utterances[first : utterance.id]
            return utterance.id, self._ask(turns, files, names) if files else phrasing.UNCLEAR

        wanted = (utterance for utterance in in_time_order(conversation) if utterance.id in ids)
        items = (
            (utterance, self._media_files(conversation, utterance, media)) for utterance in wanted
        )
        with closing(map_in_order(describe_one, items, self.concurrency)) as results:
            yield from results

    def _media_files(
        self, conversation: Conversation, utterance: Utterance, media: Media
    ) -> list[bytes] | InputError:
        try:
            clip = media.clip(conversation, utterance, self.kind)
            if self.kind == "video":
                count, rate = self.preset.max_frames, self.preset.frames_per_second
                return frames.sample_frames(clip.path, clip.start_s, clip.end_s, count, rate)
            samples = media.samples(clip)
        except InputError as error:
            return error
        if len(samples) < _MIN_AUDIO_S * audio.SAMPLE_RATE:
            return []
        return [audio.encode(samples, "wav")]

    def _ask(
        self, turns: Sequence[Utterance], files: list[bytes], names: Collection[str]
    ) -> str | EmoflowError:
        def check_answer(text: str) -> str:
            if self.is_small:
                return rules.keep_valid_sentences(text, turns[-1].text, names)
            return rules.check_cue(text, self.kind, turns[-1].text, names)

        if self.is_small:
            messages = prompts.simple_messages(files)
        else:
            messages = prompts.messages(self.kind, turns, files)
        request = Request(messages=messages, max_tokens=self.preset.max_tokens)
        outcome = self.client.ask(request, check_answer)
        return outcome.value or RequestError(outcome.problem)


def local_video_describer(*, retries: int, cache: bool, use_gpu: bool) -> ModelDescriber:
    client = Client(smolvlm.SmolVlm(use_gpu=use_gpu), retries=retries, cache=cache)
    preset = CuePreset(max_frames=_LOCAL_FRAME_COUNT, max_tokens=60)
    return ModelDescriber(
        smolvlm.NAME, "video", client, concurrency=1, preset=preset, is_small=True
    )
