"""Many live conversations at once: their order, their limits and bad lines."""

import json
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

import emoflow
from emoflow.formats.live_lines import MAX_LINE_BYTES
from emoflow.pipeline.open_conversations import LiveOptions, OpenConversations
from tests.paths import LABELLED

ANGRY = "I was charged twice for the same order! Fix it now."


class Desk:
    """Open conversations, with a clock that the test sets."""

    def __init__(self, model, **options):
        self.now = 0
        self.open = OpenConversations(model, LiveOptions(**options), lambda: self.now)

    def submit(self, line):
        data = line if isinstance(line, bytes) else json.dumps(line).encode()
        return self.open.submit(7, data, "unnamed")

    def say(self, conversation, text="Hello.", **more):
        return self.submit({"conversation": conversation, "text": text} | more).result()


@pytest.fixture(scope="module")
def tiny(tiny_model):
    return emoflow.load(tiny_model, device="cpu")


@pytest.fixture(scope="module")
def desk(tiny):
    desks = []

    def start(**options):
        desks.append(Desk(tiny, **options))
        return desks[-1]

    yield start
    for each in desks:
        each.open.stop()


@pytest.fixture(scope="module")
def shared_desk(desk):
    return desk()


def test_interleaved_conversations_get_the_answers_that_each_gets_alone(desk, tiny):
    chats, busy = list(emoflow.read(LABELLED)), desk()
    turns = sorted(((c.id, u) for c in chats for u in c.utterances), key=lambda each: each[1].id)
    pending = [
        busy.submit({"conversation": id, "speaker": u.speaker, "text": u.text}) for id, u in turns
    ]
    alone = {chat.id: emoflow.Live(tiny) for chat in chats}
    assert [future.result() for future in pending] == [
        {"conversation": id} | alone[id].add(u.speaker, u.text).to_record() for id, u in turns
    ]


def test_the_limit_refuses_only_new_conversations_until_one_is_closed(desk):
    full = desk(max_open=2)
    full.say("a")
    full.say("b")
    assert "2 conversations are open, which is the limit" in full.say("c")["error"]
    assert full.say("a")["utterance"]["id"] == 2
    closed = full.submit({"conversation": "a", "close": True}).result()
    assert closed == {"conversation": "a", "closed": True}
    assert full.say("b", close=True)["utterance"]["id"] == 2
    assert [full.say(id)["utterance"]["id"] for id in "cb"] == [1, 1]


def test_an_idle_conversation_expires_and_frees_its_place_and_memory(desk):
    full = desk(max_open=2, idle_s=60)
    full.say("idle")
    idle = weakref.ref(full.open._open["idle"].live)
    full.now = 59
    full.say("active")
    assert "error" in full.say("new")
    full.now = 61
    assert full.say("new")["utterance"]["id"] == 1
    assert full.say("active")["utterance"]["id"] == 2
    assert idle() is None
    full.now = 121
    assert full.say("active")["utterance"]["id"] == 1


def test_the_worst_conversation_is_listed_first_with_its_reason(desk):
    two = desk()
    two.say("calm", "What time do you open on Saturday?")
    alert = two.say("upset", ANGRY, speaker="Omar")["alert"]
    worst, calm = two.open.worst_first(5)
    assert (worst["conversation"], worst["alerting"], worst["peak"]) == ("upset", True, alert)
    assert (calm["ending"], calm["peak"]) == ("calm", None)
    assert two.open.worst_first(1) == [worst]


BAD_LINES = {
    b"only words": "not a turn",
    b"[1, 2]": "not a turn",
    b'{"text": "cut': "not valid JSON",
    b'{"text": 5}': '"text"',
    b'{"speaker": "Kim"}': '"text"',
    b'{"text": " "}': "no text",
    b'{"text": "Hi", "close": "yes"}': "true or false",
    b'{"text": "Hi", "conversation": ["a"]}': '"conversation"',
    b'{"text": "Hi", "speaker": "' + b"K" * 201 + b'"}': "over the limit of 200",
    b'{"text": "Hi", "x": ' + b"[" * 20_000 + b"]" * 20_000 + b"}": "nested too deeply",
    b"Kim: " + b"a" * MAX_LINE_BYTES: "over the limit of 65,536 bytes",
    "Kim: Grüße".encode("latin-1"): "not UTF-8",
    "Kim: Hi".encode("utf-16-le"): "UTF-16",
}


@pytest.mark.parametrize(("line", "problem"), BAD_LINES.items(), ids=BAD_LINES.values())
def test_a_bad_line_gets_an_error_and_takes_no_id(shared_desk, line, problem):
    before = shared_desk.submit(b"Kim: Hello.").result()["utterance"]["id"]
    answer = shared_desk.submit(line).result()
    assert answer["line"] == 7
    assert problem in answer["error"]
    assert shared_desk.submit(b"Kim: Hello.").result()["utterance"]["id"] == before + 1


_TEXT = st.text(st.characters() | st.sampled_from("\ud83d\0\n<>@:"), max_size=30)
_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | _TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_TEXT, inner, max_size=2),
    max_leaves=3,
)
_KEYS = st.sampled_from("text speaker role conversation close time emotion other".split())
_OBJECTS = st.builds(
    lambda text, more: {"text": text} | more, _TEXT, st.dictionaries(_KEYS, _VALUES, max_size=3)
)


@given(_OBJECTS | st.binary(max_size=30).map(b"Kim: ".__add__))
def test_any_line_gets_an_answer_that_is_valid_json(shared_desk, line):
    answer = json.loads(json.dumps(shared_desk.submit(line).result(), allow_nan=False))
    assert len(answer.keys() & {"utterance", "error", "closed"}) == 1
