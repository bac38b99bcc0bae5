"""The bounded queue in front of the one model."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from emoflow.cancellation import run_cancellable

T = TypeVar("T")


class RequestQueue:
    """Only the event loop's thread may use it."""

    def __init__(self, capacity: int, workers: int) -> None:
        self.capacity = capacity
        self.size = 0
        """The requests that wait or run."""
        self._free_workers = asyncio.Semaphore(workers)
        self._threads = ThreadPoolExecutor(workers)

    @contextmanager
    def reserve_place(self) -> Iterator[None]:
        """Call it before a body is read, so that it also limits the bodies in memory."""
        if self.size >= self.capacity:
            raise HTTPException(503, "the queue is full; try again shortly", {"Retry-After": "1"})
        self.size += 1
        try:
            yield
        finally:
            self.size -= 1

    async def run(self, job: Callable[[], T], request: Request) -> T:
        """Call it after the body was read. If the client leaves, the job is dropped or stopped."""
        work = asyncio.create_task(self._run_on_worker(job))
        client_left = asyncio.create_task(_wait_for_disconnect(request))
        client_left.add_done_callback(lambda _: work.cancel())
        try:
            return await work
        except asyncio.CancelledError:
            if client_left.done():
                raise ClientDisconnect from None
            raise
        finally:
            client_left.cancel()

    async def _run_on_worker(self, job: Callable[[], T]) -> T:
        async with self._free_workers:
            cancelled = threading.Event()
            result = asyncio.wrap_future(self._threads.submit(run_cancellable, job, cancelled))
            try:
                await asyncio.wait([result])
            except asyncio.CancelledError:
                cancelled.set()
                # The worker and the place in the queue are free only when the thread has stopped.
                await asyncio.gather(result, return_exceptions=True)
                raise
            return result.result()


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
