"""A download that was damaged in the Hub's cache is found, and fetched again."""

import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from emoflow import ModelError
from emoflow.models.downloads import download
from emoflow.summary import embedding

COMMIT = "a" * 40
CONTENT = b"weights as published"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", SHA256)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()

    def do_GET(self):
        self.server.downloads += 1
        self.do_HEAD()
        self.wfile.write(self.server.content)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local server in the Hub's place, with one file, and an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.downloads = CONTENT, 0
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def get():
    return download("owner/model", COMMIT, "model.onnx", SHA256)


def test_only_a_damaged_file_is_downloaded_again(hub, caplog):
    assert (get().read_bytes(), get().read_bytes(), hub.downloads) == (CONTENT, CONTENT, 1)
    get().write_bytes(bytes(len(CONTENT)))
    assert (get().read_bytes(), hub.downloads) == (CONTENT, 2)
    assert "model.onnx is damaged" in caplog.text


def test_a_server_that_gives_another_file_is_refused(hub):
    hub.content = b"something else"
    with pytest.raises(ModelError, match="checksum is wrong"):
        get()


def test_a_summary_never_uses_a_damaged_graph(tmp_path, monkeypatch):
    embedding.embed(["late"])
    name = f"models--{embedding.MODEL.replace('/', '--')}/snapshots"
    copy = shutil.copytree(Path(constants.HF_HUB_CACHE, name), tmp_path / name)
    with next(copy.rglob("model.onnx")).open("r+b") as graph:
        graph.seek(-5_000_000, os.SEEK_END)
        graph.write(bytes(1000))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    embedding.load_encoder.cache_clear()
    with pytest.raises(ModelError, match="could not download"):
        embedding.embed(["late"])
