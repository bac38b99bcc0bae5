"""Receiving the file in a request's body, within limits of size and time."""

import asyncio
from collections.abc import AsyncGenerator

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from emoflow.core.errors import InputError
from emoflow.pipeline.errors import TooLargeError

_UPLOAD_TIMEOUT_S = 30


def check_declared_size(request: Request, max_bytes: int) -> None:
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise TooLargeError.over(max_bytes)


async def receive_file(request: Request, max_bytes: int) -> tuple[bytes, str | None]:
    """The file, sent as the whole body or in a form, and its name if the form has one."""
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > max_bytes:
                    raise TooLargeError.over(max_bytes)
    except TimeoutError:
        raise HTTPException(
            408, f"the body took over {_UPLOAD_TIMEOUT_S} s; send it faster"
        ) from None
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return await _from_form(request, bytes(body))
    return bytes(body), None


async def _from_form(request: Request, body: bytes) -> tuple[bytes, str | None]:
    async def one_chunk() -> AsyncGenerator[bytes]:
        yield body

    parser = MultiPartParser(request.headers, one_chunk(), max_part_size=len(body))
    parser.spool_max_size = len(body)
    try:
        parts = (await parser.parse()).multi_items()
    except (MultiPartException, ValueError, LookupError):
        raise InputError("the form cannot be read; send the file as the whole body") from None
    if len(parts) != 1:
        raise InputError(f"the form has {len(parts)} parts; send one file, and settings in the URL")
    part = parts[0][1]
    return (
        (await part.read(), part.filename)
        if isinstance(part, UploadFile)
        else (part.encode(), None)
    )
