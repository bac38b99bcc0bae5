"""`emoflow serve` as a real process on loopback."""

import http.client
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import requests

TOKEN = {"Authorization": "Bearer s3cret"}


class Service:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().strip()
        self.port = int(self.url.rpartition(":")[2].strip("/"))

    def post(self, **keywords):
        return requests.post(f"{self.url}v1/analyze", timeout=60, **keywords)

    def begin(self, length):
        """A request whose body has not been sent."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        connection.request("POST", "/v1/analyze", headers=TOKEN | {"Content-Length": length})
        return connection

    def wait_for(self, metric):
        deadline = time.monotonic() + 30
        while metric not in requests.get(f"{self.url}metrics", headers=TOKEN, timeout=30).text:
            assert time.monotonic() < deadline


@contextmanager
def serving(*flags, **variables):
    command = [sys.executable, "-m", "emoflow", "serve", "--port", "0", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as process:
        try:
            yield Service(process)
        finally:
            process.kill()
