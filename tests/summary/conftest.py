import json

import pytest

from tests.summary.tickets import RECORDS


@pytest.fixture
def written(saved):
    return lambda *records: saved("".join(json.dumps(each) + "\n" for each in records))


@pytest.fixture
def results(written):
    return written(*RECORDS)


@pytest.fixture
def summary(cli):
    return lambda *arguments: json.loads(cli("summarize", *arguments, "--format", "json").out)
