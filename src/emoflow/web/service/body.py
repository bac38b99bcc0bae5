"""A request's body as conversations. Nothing that it names is ever opened."""

import asyncio
import io
import zipfile
from collections.abc import AsyncGenerator

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context
from emoflow.formats import archives, files, reading
from emoflow.formats.options import ReadOptions

_ARRIVAL_S = 30
# Text packs to about a fifth, and a workbook's markup to a tenth.
_UNPACKING = 20


def check_declared_size(request: Request, most_bytes: int) -> None:
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise _too_large(most_bytes)


async def received(request: Request, most_bytes: int) -> tuple[bytes, str | None]:
    """The file that was sent, bare or in a form, and any name that the form gave it."""
    body = bytearray()
    try:
        async with asyncio.timeout(_ARRIVAL_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    raise _too_large(most_bytes)
    except TimeoutError:
        raise HTTPException(408, f"the body took over {_ARRIVAL_S} s; send it faster") from None
    if request.headers.get("content-type", "").lower().startswith("multipart/"):
        return await _from_form(request, bytes(body))
    return bytes(body), None


async def _from_form(request: Request, body: bytes) -> tuple[bytes, str | None]:
    async def whole() -> AsyncGenerator[bytes]:
        yield body

    parser = MultiPartParser(request.headers, whole(), max_part_size=len(body))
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


def conversations(
    data: bytes, name: str, options: ReadOptions, most_bytes: int
) -> list[Conversation]:
    with error_context(name):
        if data.startswith(archives.MAGIC):
            with archives.opening("archive"), zipfile.ZipFile(io.BytesIO(data)) as archive:
                entries = [e for e in archive.infolist() if not files.is_media(e.filename)]
            if sum(entry.file_size for entry in entries) > _UNPACKING * most_bytes:
                raise _too_large(_UNPACKING * most_bytes, "bytes when unpacked")
        opened = files.open_stream(name, io.BytesIO(data), options)
    found, characters = [], 0
    for conversation in reading.read_opened(opened):
        characters += sum(len(utterance.text) for utterance in conversation.utterances)
        if characters > most_bytes:
            raise _too_large(most_bytes, "characters of text")
        found.append(conversation)
    return found


def _too_large(most: int, unit: str = "bytes") -> HTTPException:
    return HTTPException(
        413, f"the body is over the limit of {most:,} {unit}; split it, or use `emoflow analyze`"
    )
