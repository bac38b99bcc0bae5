import csv
import hashlib
import stat
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from emoflow import InputError
from emoflow.datasets.fetch import fetch
from emoflow.datasets.sources import SourceFile, sources

CONTENT = b"as published\n"
FILE = SourceFile("set/a.txt", "owner/repo/abc/a.txt", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A folder that a local server serves in GitHub's place."""
    root = tmp_path / "upstream"
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    monkeypatch.setenv("EMOFLOW_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("EMOFLOW_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield root
    server.shutdown()
    server.server_close()


def test_a_file_is_downloaded_once_and_again_if_damaged(upstream, saved, umask):
    saved(CONTENT, upstream / FILE.upstream)
    assert [fetch(FILE), fetch(FILE)] == [True, False]
    FILE.path.write_bytes(b"damaged")
    assert fetch(FILE)
    assert FILE.path.read_bytes() == CONTENT
    assert stat.S_IMODE(FILE.path.stat().st_mode) == 0o666 & ~umask


@pytest.mark.parametrize(("served", "message"), [(CONTENT[:5], "checksum is wrong"), (None, "404")])
def test_a_failed_download_leaves_nothing(upstream, saved, served, message):
    if served:
        saved(served, upstream / FILE.upstream)
    with pytest.raises(InputError, match=message):
        fetch(FILE)
    assert list(FILE.path.parent.iterdir()) == []


def test_the_command_fetches_real_files_and_shows_their_terms(data, upstream, saved, cli):
    for file in sources()["mecad"].files:
        saved((data / file.name).read_bytes(), upstream / file.upstream)
    assert "no licence file; 0 of 2 files here" in cli("data", "list").out
    result = cli("data", "fetch", "mecad")
    assert (result.status, result.out.count("downloaded")) == (0, 2)
    assert "terms: no licence file" in result.out
    assert "no licence file; 2 of 2 files here" in cli("data", "list").out


def test_an_unknown_set_is_a_wrong_call(upstream, cli):
    assert cli("data", "fetch", "ecf", "nope").status == 2


def test_missing_data_says_how_to_get_it(upstream, cli):
    assert "emoflow data fetch semeval" in cli("convert", "ecf:test").err


def test_the_pins_are_those_of_the_published_list(shared):
    with (shared / "data" / "SOURCES.tsv").open() as file:
        listed = {
            SourceFile(r["file"], f"{r['repository']}/{r['commit']}/{r['path']}", r["sha256"])
            for r in csv.DictReader(file, delimiter="\t")
        }
    assert {file for source in sources().values() for file in source.files} == listed
