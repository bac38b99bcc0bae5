"""Google Cloud's Speech-to-Text, versions 1 and 2: direct, long-running, batch and streaming."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.document import Document, convert_json
from emoflow.formats.messages import Message
from emoflow.formats.responses import Record, first_records, to_record, unwrap
from emoflow.formats.sentences import join_sentences
from emoflow.formats.speech.fragments import fragment, speech_to_conversation

# A long-running operation has its results under this key.
_WRAPPERS = ("response",)


class _Duration(Record):
    seconds: float = 0
    nanos: float = 0


_Time = str | float | _Duration | None


class _Word(Record):
    word: str = ""
    speaker_tag: int = 0
    speaker_label: str | int = ""
    start_time: _Time = None
    start_offset: _Time = None
    end_time: _Time = None
    end_offset: _Time = None

    def to_fragment(self) -> Message:
        start = _seconds(self.start_time or self.start_offset)
        end = _seconds(self.end_time or self.end_offset)
        # Protocol buffers leave out a value of zero. A tag of zero means no speaker.
        start = 0.0 if start is None and end is not None else start
        return fragment(self.speaker_label or self.speaker_tag or None, self.word, start, end)


class _Alternative(Record):
    transcript: str = ""
    words: list[_Word] = []


class _Result(Record):
    alternatives: list[_Alternative] = []
    channel_tag: int = 0
    result_end_time: _Time = None
    result_end_offset: _Time = None
    is_final: bool = False
    stability: float = 0


class _Error(Record):
    message: str = ""


class _Response(Record):
    """In a batch, `results` has one response for each file, with its own results further down."""

    results: "list[_Result] | dict[str, _Response]" = []
    inline_result: "_Response | None" = None
    transcript: "_Response | None" = None
    error: _Error | None = None


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"resultindex": _} | {"speakerlabels": _}:
                return False  # IBM's results look the same, but have their speakers elsewhere.
            case {"results": list(results)}:
                if any(isinstance(result, dict) and "alternatives" in result for result in results):
                    return True
            case {"results": dict(files)} if any(name.startswith("gs://") for name in files):
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    streamed = []
    for place, value in unwrap(document, _WRAPPERS):
        responses: dict[str, _Response] = {}
        with document.skip_bad_record(), error_context(place):
            whole = to_record(value, _Response)
            responses = whole.results if isinstance(whole.results, dict) else {"": whole}
        for address, response in responses.items():
            with document.skip_bad_record(), error_context(address or place):
                results = _results(response)
                if any(result.is_final or result.stability for result in results):
                    streamed += [result for result in results if result.is_final]
                else:
                    yield from _to_conversation(results, address, document)
    yield from _to_conversation(streamed, "", document)


def _results(response: _Response) -> list[_Result]:
    if response.error and response.error.message:
        raise InputError(
            f"Google reports an error, {short_repr(response.error.message, 80)};"
            " transcribe the recording again"
        )
    if inner := response.inline_result or response.transcript:
        return _results(inner)
    return response.results if isinstance(response.results, list) else []


def _to_conversation(
    results: Sequence[_Result], id: str, document: Document
) -> Iterator[Conversation]:
    by_channel: defaultdict[int, list[list[Message]]] = defaultdict(list)
    for result in results:
        earlier = by_channel[result.channel_tag or 1]
        if fragments := _fragments(result):
            if earlier and _repeats(fragments, earlier[0], result):
                earlier.clear()
            earlier.append(fragments)
    sentences = []
    for channel, parts in by_channel.items():
        for fragments in parts:
            # Words are joined only while one voice speaks, because punctuation is optional.
            for speaker, words in groupby(fragments, key=lambda word: word.speaker):
                for sentence in join_sentences(words):
                    if len(by_channel) > 1:
                        voice = f", speaker {speaker}" if speaker else ""
                        sentence.speaker = f"channel {channel}{voice}"
                    sentences.append(sentence)
    if len(by_channel) > 1 and all(sentence.end_s is not None for sentence in sentences):
        sentences.sort(key=lambda sentence: sentence.end_s or 0)
    return speech_to_conversation(sentences, document, id, join=False)


def _fragments(result: _Result) -> list[Message]:
    """One fragment for each word if the words have speakers, and else one for the whole result."""
    best = result.alternatives[0] if result.alternatives else _Alternative()
    words = [word.to_fragment() for word in best.words if word.word.strip()]
    # The transcript can have punctuation and capitals that its words lack.
    written = best.transcript.split()
    if len(written) == len(words):
        for word, text in zip(words, written, strict=True):
            word.text = text
        return words
    if not written or any(word.speaker for word in words):
        return words
    if words:
        return [fragment(None, best.transcript, words[0].start_s, words[-1].end_s)]
    end = _seconds(result.result_end_time or result.result_end_offset)
    return [fragment(None, best.transcript, None, end)]


def _repeats(words: Sequence[Message], first: Sequence[Message], result: _Result) -> bool:
    """Whether a result has all the words since the start, and not only its own.

    Version 1 gives speakers in that way: in its last result, or again in every result.
    """
    if not words[0].speaker:
        return False
    if words[0].start_s is not None and first[0].end_s:
        return words[0].start_s < first[0].end_s
    if not first[0].speaker:
        return True
    has_extra_words = len(words) > len(result.alternatives[0].transcript.split())
    return has_extra_words and [w.text for w in words[: len(first)]] == [w.text for w in first]


def _seconds(time: _Time) -> float | None:
    """A time is written as `1.500s`, or as its seconds and nanoseconds."""
    if isinstance(time, _Duration):
        return time.seconds + time.nanos / 1e9
    return convert_json(time.removesuffix("s"), float) if isinstance(time, str) else time
