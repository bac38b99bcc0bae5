import json

import pytest

import emoflow


@pytest.fixture
def parsed(saved):
    """The conversations in a file with this text, these bytes or this JSON."""

    def read(content, **options):
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        return list(emoflow.read(saved(content), **options))

    return read


@pytest.fixture
def said(parsed):
    """The same as `speaker|text`, in one list a conversation."""

    def read(content, **options):
        return [[f"{u.speaker}|{u.text}" for u in c.utterances] for c in parsed(content, **options)]

    return read
