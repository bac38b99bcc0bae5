"""What real servers do, acted out by a scripted server. The errors have the vendors' own forms."""

import itertools
import threading

import pytest

import emoflow
from tests.scripted import NOTHING, Pieces, Raw, asked, completion

JOY = '\\boxed{[[1,1,"joy"]]}'
DRAFT = '\\boxed{[[1,1,"fear"]]}'
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n"
DEEP = "[" * 100_000 + "]" * 100_000


def error(status, message, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


@pytest.fixture
def analyze(server, monkeypatch):
    """Analyses one conversation for each text, and does not wait between tries."""
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")

    def run(*texts, **settings):
        settings = {"spans": None, "cache": False, "concurrency": 1} | settings
        records = ({"utterances": [{"text": text}]} for text in texts or ["Yes!"])
        model = emoflow.load(server.url, llm="scripted", **settings)
        return list(model.analyze(map(emoflow.from_record, records)))

    return run


@pytest.mark.parametrize(
    "reply",
    [
        completion(
            [
                {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]},
                {"type": "text", "text": JOY[:10]},
                {"type": "thinking", "thinking": DRAFT},
                {"type": "text", "text": JOY[10:]},
            ]
        ),
        completion(JOY, reasoning_content=DRAFT),
        completion(JOY, reasoning={"summary": DRAFT}),
        completion(None, reasoning_content=JOY),
        completion("", reasoning=JOY),
    ],
)
def test_the_answer_is_found_beside_the_thinking(server, analyze, reply):
    server.script = [reply]
    (analysis,) = analyze(retries=0)
    assert analysis.trace["text"] == JOY


def test_a_draft_in_unfinished_thinking_is_no_answer(server, analyze):
    server.script = [completion(None, "length", reasoning=DRAFT)]
    assert analyze()[0].error.endswith("raise --max-tokens")


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("temperature", error(400, "No.", param="temperature", code="unsupported_value")),
        ("temperature", error(400, "`temperature` is deprecated for this model.")),
        ("temperature", Raw(422, {"detail": [{"loc": ["body", "temperature"]}]})),
        ("max_tokens", error(400, "No.", param="max_tokens", code="unsupported_parameter")),
        ("max_tokens", error(400, "'max_tokens' is wrong. Use 'max_completion_tokens' instead.")),
        ("response_format", error(400, "This response_format type is unavailable now")),
        ("response_format", error(400, "'maxItems' is not permitted")),
        ("response_format", error(500, "JSON schema conversion failed")),
    ],
)
def test_a_refused_parameter_is_left_out_from_then_on(server, analyze, name, refusal):
    server.script = lambda body: refusal if name in body else JOY
    assert [a.emotions for a in analyze("A", "B", style="direct")] == [("joy",)] * 2
    first, *others = map(set, server.requests)
    instead = {"max_completion_tokens"} if name == "max_tokens" else set()
    assert others == [first - {name} | instead] * 2


def test_a_parameter_is_kept_if_leaving_it_out_did_not_help(server, analyze):
    server.script = lambda body: error(400, asked(body)) if "hot" in asked(body) else JOY
    failure, _ = analyze("The temperature is too hot", "Yes!", style="direct")
    assert "refused the request" in failure.error
    assert {"temperature", "response_format"} <= set(server.requests[-1])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401, "Incorrect API key provided"), "refused the key .*OPENAI_API_KEY"),
        (Raw(400, [error(400, "API key not valid.").body]), "refused the key"),
        (error(403, "Country, region, or territory not supported"), "refused access"),
        (error(429, "See your plan.", code="insufficient_quota"), "used up"),
        (error(429, "Limit reached on tokens per day (TPD)"), "used up"),
        (error(429, "No.", quotaId="GenerateRequestsPerDayPerProjectPerModel"), "used up"),
        (error(400, "Your credit balance is too low"), "used up"),
        (error(402, "Insufficient Balance"), "used up"),
    ],
)
def test_what_no_request_can_get_past_stops_the_run_at_once(server, analyze, reply, cause):
    server.script = [reply]
    with pytest.raises(emoflow.ModelError, match=cause):
        analyze("A", "B", style="direct")
    assert len(server.requests) == 1


def test_a_missing_key_is_named(server, analyze, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.script = [Raw(401)]
    with pytest.raises(emoflow.ModelError, match=r"needs a key .*set OPENAI_API_KEY"):
        analyze()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(JOY, "content_filter"), "content filter"),
        (Raw(200, {"choices": [{"finish_reason": "content_filter: OTHER"}]}), "content filter"),
        (completion(None, refusal="I cannot help with that."), "declined"),
        (error(400, "The response was filtered", code="content_filter"), "content filter"),
        (error(403, "This model requires moderation. Your input was flagged"), "content filter"),
        (error(400, "request exceeds the available context size"), "lower --window"),
        (error(400, "'max_tokens' or 'max_completion_tokens' is too large"), "too long"),
        (error(429, "Request too large for this model on tokens per min"), "too long"),
        (error(400, "max_tokens must be at most 4096"), "--max-tokens"),
        (error(400, "Cannot read: My API key expired"), "refused the request"),
        (Raw(400, DEEP), "refused the request"),
        (Raw(200, f'{{"more": {DEEP}}}'), "not a chat completion"),
        (Pieces(itertools.chain([HEAD + b"\r\n"], itertools.repeat(b" " * 2**20))), "not a chat"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_succeed_fails_one_conversation_at_once(server, analyze, reply, cause):
    server.script = [reply, JOY]
    failure, analysis = analyze("My API key expired", "Yes!")
    assert (cause in failure.error, analysis.emotions) == (True, ("joy",))
    assert len(server.requests) == 2


def test_a_limit_for_each_minute_is_waited_for(server, analyze):
    said = "You exceeded your current quota, please check your plan and billing details."
    server.script = [error(429, said, quotaId="GenerateRequestsPerMinutePerProject"), JOY]
    assert analyze()[0].emotions == ("joy",)


@pytest.mark.parametrize(
    "reply",
    [
        Pieces([]),
        Pieces([HEAD, b'Content-Length: 500\r\n\r\n{"choices": [']),
        Pieces([HEAD, b'Transfer-Encoding: chunked\r\n\r\n5\r\n{"cho\r\n']),
        Raw(200, '{"choices": [{"message": {"content": "The'),
        Raw(200, "\n \n"),
        completion(DRAFT, "error"),
        error(200, "Provider returned error", code=502),
    ],
)
def test_a_reply_that_breaks_off_is_asked_for_again(server, analyze, reply):
    server.script = [reply] * 4 + [JOY]
    failure, analysis = analyze("A", "B", retries=1)
    assert ("breaking off" in failure.error, analysis.emotions) == (True, ("joy",))


@pytest.mark.parametrize("start", [HEAD + b"X-Wait: ", HEAD + b"\r\n"], ids=["header", "body"])
def test_the_time_out_bounds_a_reply_that_trickles(server, analyze, start):
    done = threading.Event()

    def trickle():
        yield start
        for _ in range(1000):
            if not done.wait(0.02):
                yield b" "

    server.script = [Pieces(trickle())]
    (failure,) = analyze(timeout=0.2, retries=0)
    done.set()
    assert "raise --timeout" in failure.error


def test_fewer_requests_go_to_a_server_whose_queue_is_too_long(server, analyze, caplog):
    arrived, done, places = threading.Barrier(4), threading.Event(), itertools.count()
    alone = []

    def answer(_):
        place = next(places)
        if place < 4:
            arrived.wait(60)
        if place in (1, 2, 3):
            done.wait(60)
        if place == 4:
            done.wait(0.1)
            alone.append(len(server.requests) == 5)
        return JOY

    server.script = answer
    results = analyze(*"ABCD", concurrency=4, timeout=1)
    done.set()
    assert ([result.emotions for result in results], alone) == ([("joy",)] * 4, [True])
    assert caplog.text.count("OLLAMA_NUM_PARALLEL") == 1


def counting(kept, answer_tokens=10, **fields):
    """A server that has a token for each word, and reports how many of them it `kept`."""

    def answer(body):
        count = sum(len(message["content"].split()) for message in body["messages"])
        reply = completion(NOTHING, tokens=(kept(count), min(answer_tokens, body["max_tokens"])))
        return Raw(200, reply.body | fields)

    return answer


@pytest.mark.parametrize(
    ("words", "script"),
    [
        (4200, counting(lambda count: min(count, 4096))),
        (4200, counting(lambda count: count if count <= 4096 else 2050)),
        (5000, counting(lambda count: min(count, 1500))),
        (100, counting(lambda count: min(count, 4096), 4000, system_fingerprint="fp_ollama")),
    ],
    ids=["to the context", "to half of it", "to an odd size", "by a long answer"],
)
def test_a_silently_cut_prompt_is_noticed(server, analyze, words, script):
    server.script = script
    (failure,) = analyze("so " * words, window=100)
    assert f"OLLAMA_CONTEXT_LENGTH={16384 if words > 100 else 8192} " in failure.error
    assert len(server.requests) == 2


def test_a_prompt_that_fits_is_not_taken_for_a_cut_one(server, analyze):
    server.script = counting(int)
    base = analyze("so")[0].trace["prompt_tokens"] - 1
    (analysis,) = analyze("so " * (4096 - base), window=100)
    assert analysis.trace["prompt_tokens"] > 2 * 4096

    server.requests.clear()
    server.script = counting(int, system_fingerprint="fp_ollama")
    results = analyze("so " * 3000, "no " * 3000, "so " * 2500, window=100)
    assert [result.triplets for result in results] == [()] * 3
    assert len(server.requests) == 3 + 1


def test_an_answer_is_kept_if_the_server_refuses_the_test(server, analyze, caplog):
    server.script = [completion(JOY, tokens=(2048, 10)), error(400, "The output limit is too low")]
    assert (analyze()[0].emotions, len(server.requests)) == (("joy",), 2)
    assert "could not check" in caplog.text
