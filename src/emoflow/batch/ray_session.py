"""Joining a Ray cluster, or starting an instance that stays on this machine."""

import logging
import os
import site
import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from emoflow.core.errors import ModelError, first_line
from emoflow.storage import cache_folder

LOCAL = "local"
_CONNECT_TIMEOUT_S = 10
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """The `ray` module, while it is connected."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _QUIET | dict(os.environ)))
        if address == LOCAL:
            stack.enter_context(_without_network_calls())

        import ray
        import ray.data

        stack.callback(ray.shutdown)
        local_options = {"include_dashboard": False} if address == LOCAL else {}
        try:
            _check_reachable(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local_options)
        except (OSError, OverflowError, RuntimeError, ValueError) as error:
            raise ModelError(
                f"Ray at {address} could not be joined ({first_line(error)}); run this on a node"
                f" of the cluster, or use --ray {LOCAL}"
            ) from None
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        try:
            yield ray
        except ray.exceptions.RayError as error:
            raise ModelError(
                f"Ray failed ({type(error).__name__}); check that every node has this emoflow"
                " and enough memory, and see Ray's logs"
            ) from None


def _check_reachable(address: str) -> None:
    """Ray itself would wait a quarter of an hour for a head node that does not answer."""
    if "://" in address:
        raise ValueError("Ray Data does not run through a client's URL")
    if address not in (LOCAL, "auto"):
        host, _, port = address.rpartition(":")
        if not port.isdecimal():
            raise ValueError("it has no port")
        socket.create_connection((host.strip("[]"), int(port)), _CONNECT_TIMEOUT_S).close()


@contextmanager
def _without_network_calls() -> Iterator[None]:
    """Give a new Ray instance a temporary home folder with an empty cluster file.

    Without that file, Ray asks the metadata services of three clouds where it runs, even when its
    usage statistics are off.
    """
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_bytes(b"{}")
        changed = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "HOME": home,
            "USERPROFILE": home,
            "EMOFLOW_CACHE": str(cache_folder().resolve()),
            # Despite its name, this gives an instance the loopback address on every system.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        with patch.dict(os.environ, changed | {"PYTHONUSERBASE": site.getuserbase()}):
            yield
