"""The ways to a cue: measured prosody, a model on a server, and the small local video model."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Protocol

from emoflow.chat.client import Client
from emoflow.chat.llm import Request, RequestError
from emoflow.chat.pool import in_order
from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.errors import EmoflowError, InputError
from emoflow.core.spans import blank_out
from emoflow.media import audio, frames, phrasing, prompts, prosody, rules, smolvlm
from emoflow.media.clips import Kind, Media, in_time_order

Described = tuple[int, str | EmoflowError]
"""An utterance's id, with its cue or with why it has none."""

_SERVED_FRAMES, _LOCAL_FRAMES = 6, 3
_SHORTEST_S = 0.1


class Describer(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def kind(self) -> Kind: ...

    @property
    def summary(self) -> str:
        """Its name, and what it has cost so far."""

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[Described]: ...


class Measuring:
    name = summary = "prosody"
    kind: Kind = "audio"

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[Described]:
        """The other utterances are measured too, for the baselines."""
        measures = {}
        for u in in_time_order(conversation):
            try:
                samples = media.samples(media.clip(conversation, u, "audio"))
            except InputError as error:
                yield from [(u.id, error)] if u.id in ids else []
            else:
                measures[u.id] = prosody.measured(samples, blank_out(u.text, u.skip))
        yield from (cue for cue in phrasing.described(conversation, measures) if cue[0] in ids)


@dataclass(frozen=True)
class Asking:
    name: str
    kind: Kind
    client: Client
    concurrency: int
    max_tokens: int
    is_small: bool = False

    @property
    def summary(self) -> str:
        return f"{self.name}, which used {self.client.usage}"

    def describe(
        self, conversation: Conversation, ids: Collection[int], media: Media
    ) -> Iterator[Described]:
        names = rules.names_of(conversation.speakers)

        def job(item: tuple[Utterance, list[bytes] | InputError]) -> Described:
            u, files = item
            if isinstance(files, InputError):
                return u.id, files
            turns = conversation.utterances[max(u.id - 1 - prompts.HISTORY_TURNS, 0) : u.id]
            return u.id, self._ask(turns, files, names) if files else phrasing.UNCLEAR

        wanted = (u for u in in_time_order(conversation) if u.id in ids)
        items = ((u, self._files(conversation, u, media)) for u in wanted)
        with closing(in_order(job, items, self.concurrency)) as done:
            yield from done

    def _files(
        self, conversation: Conversation, utterance: Utterance, media: Media
    ) -> list[bytes] | InputError:
        try:
            clip = media.clip(conversation, utterance, self.kind)
            if self.kind == "video":
                count = _LOCAL_FRAMES if self.is_small else _SERVED_FRAMES
                return frames.sampled(clip.path, clip.start_s, clip.end_s, count)
            samples = media.samples(clip)
        except InputError as error:
            return error
        return [audio.encoded(samples, "wav")] if len(samples) >= _SHORTEST_S * audio.RATE else []

    def _ask(
        self, turns: Sequence[Utterance], files: list[bytes], names: Collection[str]
    ) -> str | EmoflowError:
        def read(text: str) -> str:
            if self.is_small:
                return rules.sound_sentences(text, turns[-1].text, names)
            return rules.checked(text, self.kind, turns[-1].text, names)

        if self.is_small:
            messages = prompts.plain_messages(files)
        else:
            messages = prompts.messages(self.kind, turns, files)
        outcome = self.client.ask(Request(messages=messages, max_tokens=self.max_tokens), read)
        if outcome.value or outcome.error:
            return outcome.value or RequestError(str(outcome.error))
        return RequestError(
            f"no usable answer (tries: {len(outcome.faults)}): {outcome.faults[-1]};"
            " raise --retries, or use another model"
        )


def local_video(*, retries: int, cache: bool, use_gpu: bool) -> Asking:
    client = Client(smolvlm.SmolVlm(use_gpu=use_gpu), retries=retries, cache=cache)
    return Asking(smolvlm.NAME, "video", client, concurrency=1, max_tokens=60, is_small=True)
