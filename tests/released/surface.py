"""The public surface of whichever emoflow is imported, one promise a line.

`python -m tests.released.surface` prints it.
"""

import argparse
import dataclasses
import inspect
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import requests

import emoflow
from tests.paths import LABELLED
from tests.scripted import Scripted

# A line with this word asks something of the caller. A new one breaks old callers.
REQUIRED = "requires"

_ATTRIBUTES = {
    "Analysis": "speakers utterance emotions flow _repr_html_",
    "Analyzer": "name analyze",
    "Conversation": "speakers utterance",
    "Failure": "speakers utterance triplets emotions flow",
    "Span": "of",
}
# `load` takes these as **settings, so its signature does not show them.
_LLM_SETTINGS = {
    "style": "appraisal",
    "modalities": "T",
    "window": 20,
    "max_tokens": 100,
    "retries": 1,
    "concurrency": 2,
    "timeout": 5,
    "cache": False,
}


def broken(promised, current):
    """The promises that no longer hold, and new demands on what was promised."""
    subjects = {line.partition(": ")[0] for line in promised}
    demands = [
        f"new: {line}"
        for line in current
        if _is_demand(line) and line not in promised and line.partition(": ")[0] in subjects
    ]
    return [f"gone: {p}" for p in promised if p not in current and not _is_demand(p)] + demands


def _is_demand(line):
    return line.partition(": ")[2].startswith(REQUIRED)


def python():
    yield f"python emoflow.__version__: is a {type(emoflow.__version__).__name__}"
    for name in emoflow.__all__:
        value, subject = getattr(emoflow, name), f"python emoflow.{name}"
        if not inspect.isclass(value):
            yield from signature(subject, value)
            continue
        yield from _class(subject, value)
        for attribute in _ATTRIBUTES.get(name, "").split():
            if hasattr(value, attribute):
                yield f"{subject}: has {attribute}"
                if inspect.isfunction(method := getattr(value, attribute)):
                    yield from signature(f"{subject}.{attribute}", method, is_method=True)
    yield from _flow_parts()
    yield from _llm_settings()


def _class(subject, cls):
    yield f"{subject}: is a class"
    for base in cls.__mro__[1:]:
        if base in (Exception, tuple) or base.__name__ in emoflow.__all__:
            yield f"{subject}: is a {base.__name__}"
    if dataclasses.is_dataclass(cls):
        yield from (f"{subject}: has field {field.name}" for field in dataclasses.fields(cls))
        yield from signature(subject, cls)
    elif issubclass(cls, tuple):
        yield f"{subject}: unpacks to {', '.join(cls._fields)}"
        yield from signature(subject, cls)


def signature(subject, function, is_method=False):
    yield f"{subject}: can be called"
    parameters = list(inspect.signature(function).parameters.values())
    for position, parameter in enumerate(parameters[1:] if is_method else parameters, 1):
        name, kind = parameter.name, parameter.kind
        if kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if kind is not parameter.KEYWORD_ONLY:
            yield f"{subject}: takes {name} at position {position}"
        if kind is not parameter.POSITIONAL_ONLY:
            yield f"{subject}: takes {name} by name"
        if parameter.default is parameter.empty:
            yield f"{subject}: {REQUIRED} {name}"


def _flow_parts():
    """Their types have no public name, so they are taken from a real flow."""
    turns = [{"speaker": "Zoe", "text": "Hm.", "emotion": e} for e in ("joy", "joy", "anger")]
    flow = emoflow.from_record({"utterances": turns, "triplets": []}).flow
    for part in ("shifts", "stable", "segments"):
        fields = ", ".join(getattr(flow, part)[0]._fields)
        yield f"python emoflow.Flow.{part}[0]: unpacks to {fields}"


def _llm_settings():
    with _llm() as llm:
        for key, value in _LLM_SETTINGS.items():
            with suppress(emoflow.EmoflowError, TypeError):
                emoflow.load(llm.url, llm="scripted", spans=None, **{key: value})
                yield f"python emoflow.load: takes {key} by name"


def commands():
    # An installed `emoflow` script imports this path.
    (script,) = entry_points(group="console_scripts", name="emoflow")
    yield f"command emoflow: runs {script.value}"
    yield from arguments("command emoflow", _parser_of(script.load()))


def _parser_of(main):
    class ParserFoundError(Exception):
        pass

    def stop(parser, *_):
        raise ParserFoundError(parser)

    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", stop):
        try:
            main([])
        except ParserFoundError as found:
            return found.args[0]


def arguments(subject, parser):
    yield f"{subject}: exists"
    position = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield from arguments(f"{subject} {name}", command)
            continue
        position += not action.option_strings
        for name in action.option_strings or [f"argument {position}"]:
            yield from _argument(subject, name, action)


def _argument(subject, name, action):
    if action.nargs == 0:
        yield f"{subject}: {name} takes no value"
    else:
        yield f"{subject}: {name} takes a value"
    if action.nargs in ("*", "+"):
        yield f"{subject}: {name} takes several values"
    if isinstance(action, argparse._AppendAction):
        yield f"{subject}: {name} can be repeated"
    if action.required and action.nargs != "*":
        yield f"{subject}: {REQUIRED} {name}"
    yield from (f"{subject}: {name} can be {choice}" for choice in action.choices or ())


def service():
    with _llm() as llm, serving("serve", "--port", "0", *llm.flags) as (url, http):
        for path in ("", "docs", "openapi.json"):
            yield f"service GET /{path}: answers {http.get(url + path).status_code}"
        paths = http.get(url + "openapi.json").json()["paths"]
        for path, methods in paths.items():
            for method, operation in methods.items():
                yield from _operation(f"service {method.upper()} {path}", operation)
        yield from _keys("service GET /healthz", http.get(url + "healthz"))
        answer = http.post(url + "v1/analyze", "Max: Hello.\nZoe: Hello.\nMax: Bye.\nZoe: Bye.")
        yield from _keys("service POST /v1/analyze", answer)
        for line in http.get(url + "metrics").text.splitlines():
            if line.startswith("# TYPE emoflow_") and "_created " not in line:
                yield f"service GET /metrics: gives {line.removeprefix('# TYPE ')}"


def _operation(subject, operation):
    yield f"{subject}: exists"
    for kind in operation.get("requestBody", {}).get("content", ()):
        yield f"{subject}: takes a body of {kind}"
    for parameter in operation.get("parameters", ()):
        name, schema = f"{parameter['in']} parameter {parameter['name']}", parameter["schema"]
        yield f"{subject}: takes {name}"
        if parameter.get("required"):
            yield f"{subject}: {REQUIRED} {name}"
        for alternative in schema.get("anyOf", [schema]):
            yield from (f"{subject}: {name} can be {c}" for c in alternative.get("enum", ()))


def review():
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder, "records.jsonl")
        records.write_bytes(LABELLED.read_bytes())
        with serving("review", records, "--no-browser") as (url, http):
            yield f"review GET /: answers {http.get(url).status_code}"
            yield from _keys("review GET /queue", http.get(url + "queue"))
            yield from _keys("review GET /records/N", http.get(url + "records/0"))
            yield from _keys("review POST /records/N", decide(url, http, 0, action="accept"))


def decide(url, http, index, **decision):
    """Send a decision to the review server, as its page does."""
    address = f"{url}records/{index}"
    decision["revision"] = http.get(address).json()["revision"]
    return http.post(address, json=decision, headers={"Origin": "/".join(url.split("/")[:3])})


def _keys(subject, response):
    yield f"{subject}: answers {response.status_code}"
    yield from (f"{subject}: gives {key}" for key in response.json())


@contextmanager
def serving(*words):
    """Run a command that prints its address. Gives the address and an HTTP session."""
    command = [sys.executable, "-m", "emoflow", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert url, f"emoflow {words[0]} did not start"
            with requests.Session() as http:
                http.trust_env = False
                yield url, http
        finally:
            process.terminate()


@contextmanager
def _llm():
    server = Scripted()
    try:
        yield server
    finally:
        server.close()


PARTS = {"python": python, "command": commands, "service": service, "review": review}

if __name__ == "__main__":
    for part in PARTS.values():
        print(*dict.fromkeys(part()), sep="\n")
