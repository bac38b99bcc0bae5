import subprocess
import sys

import pytest


@pytest.fixture
def review():
    """Start `emoflow review` on a file, and give its address. It ends by being killed."""
    processes = []

    def start(path):
        command = [sys.executable, "-m", "emoflow", "review", path, "--no-browser"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return processes[-1].stdout.readline().strip()

    def kill():
        for process in processes:
            process.kill()
            process.communicate()
        processes.clear()

    start.kill = kill
    yield start
    kill()
