"""The bounded queue in front of the one model."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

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
        async with self._free_workers:
            if await request.is_disconnected():
                raise ClientDisconnect
            return await asyncio.wrap_future(self._threads.submit(job))
