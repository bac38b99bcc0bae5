"""The count of threads follows the cores that a container, or the user, allows."""

import builtins
import os

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from emoflow.models.sessions import core_count, limit_library_threads
from emoflow.summary import grouping

V1_PERIOD = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.fixture
def container(saved, tmp_path, monkeypatch):
    """A machine with 64 cores, and a function that sets its files under /sys/fs/cgroup."""

    def redirected(function):
        def call(path, *rest, **options):
            if isinstance(path, str):
                path = path.replace("/sys/fs/cgroup", str(tmp_path))
            return function(path, *rest, **options)

        return call

    monkeypatch.delenv("EMOFLOW_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(48), raising=False)
    monkeypatch.setattr(os.path, "exists", redirected(os.path.exists))
    monkeypatch.setattr(builtins, "open", redirected(open))
    return lambda files: [saved(f"{text}\n", name) for name, text in files.items()]


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 48),
        ({"cpu.max": "max 100000"}, 48),
        ({"cpu.max": "300000 100000"}, 3),
        ({"cpu.max": "150000 100000"}, 2),
        ({"cpu.max": "10000 100000"}, 1),
        ({"cpu.max": "6000000 100000"}, 48),
        ({"cpu/cpu.cfs_quota_us": "-1", **V1_PERIOD}, 48),
        ({"cpu/cpu.cfs_quota_us": "400000", **V1_PERIOD}, 4),
    ],
)
def test_the_count_follows_the_quota(container, files, cores):
    container(files)
    assert core_count() == cores


def test_the_variable_wins_over_the_quota(container, monkeypatch):
    container({"cpu.max": "100000 100000"})
    monkeypatch.setenv("EMOFLOW_THREADS", "5")
    assert core_count() == 5


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize(("before", "after"), [(4, 2), (1, 1)])
def test_a_summary_lowers_numpys_threads_and_never_raises_them(monkeypatch, before, after):
    monkeypatch.setenv("EMOFLOW_THREADS", "2")
    with threadpool_limits(before, "blas"):
        grouping.find_groups(np.eye(3, dtype=np.float32), np.ones(3), np.zeros(3))
        assert blas_threads() == {after}


def test_pytorchs_threads_are_lowered(container):
    import torch

    container({"cpu.max": "200000 100000"})
    before = torch.get_num_threads()
    torch.set_num_threads(8)
    try:
        limit_library_threads()
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
