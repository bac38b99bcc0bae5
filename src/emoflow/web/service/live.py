"""The live routes: a WebSocket that takes turns, and the list of open conversations."""

import asyncio
import json
from collections.abc import Awaitable
from itertools import count
from typing import Annotated

import fastapi
from fastapi import APIRouter, Depends, HTTPException, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import JSONResponse
from prometheus_client import CollectorRegistry, Counter, Gauge
from pydantic import BaseModel

from emoflow.core.analyzer import Analyzer
from emoflow.core.errors import ModelError
from emoflow.core.triage import Ending
from emoflow.pipeline.open_conversations import (
    MAX_UNANSWERED,
    Answer,
    LiveOptions,
    OpenConversations,
)
from emoflow.web.service import access, schema
from emoflow.web.service.failure_log import log_failure

MAX_MESSAGE_BYTES = 4 * 2**20
"""A larger message closes its connection. Up to here, one that is too long gets an error line."""

_MODEL_CANNOT_RUN_LIVE = 409
_Pending = asyncio.Queue[tuple[int, Awaitable[Answer]] | None]


class AlertReason(BaseModel):
    cause_id: int
    span_text: str


class Alert(BaseModel):
    utterance_id: int
    speaker: str | None
    emotion: str
    feeling: str | None
    upset: float
    reason: AlertReason


class OpenConversation(BaseModel):
    conversation: str
    turns: int
    idle_s: int
    score: float
    ending: Ending
    alerting: bool
    peak: Alert | None


class OpenList(BaseModel):
    open: int
    conversations: list[OpenConversation]


class _Live:
    """All connections share the open conversations, so a client can reconnect and go on."""

    def __init__(self, model: Analyzer, options: LiveOptions, registry: CollectorRegistry) -> None:
        self._conversations: OpenConversations | None = None
        self._refusal = ""
        try:
            self._conversations = OpenConversations(model, options)
        except ModelError as error:
            self._refusal = str(error)
        self._connection_numbers = count(1)
        self._lines = Counter(
            "emoflow_live_lines", "Live lines, by outcome", ["outcome"], registry=registry
        )
        self._alerts = Counter("emoflow_live_alerts", "Alerts raised", registry=registry)
        open_now = Gauge("emoflow_live_open", "Open live conversations", registry=registry)
        open_now.set_function(lambda: len(self._conversations or ()))

    def conversations(self) -> OpenConversations:
        if self._conversations is None:
            raise HTTPException(_MODEL_CANNOT_RUN_LIVE, self._refusal)
        return self._conversations

    async def talk(self, socket: WebSocket) -> None:
        """One answer for each message, in order.

        The queue between the two tasks is short. So a client that does not read its answers is
        not read from either, and nothing piles up.
        """
        pending: _Pending = asyncio.Queue(MAX_UNANSWERED)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._receive(socket, pending))
            tasks.create_task(self._send(socket, pending))

    async def _receive(self, socket: WebSocket, pending: _Pending) -> None:
        default_id = f"connection-{next(self._connection_numbers)}"
        for number in count(1):
            message = await socket.receive()
            if message["type"] == "websocket.disconnect":
                break
            data = message.get("bytes") or (message.get("text") or "").encode()
            answer = self.conversations().submit(number, data, default_id)
            await pending.put((number, asyncio.wrap_future(answer)))
        await pending.put(None)

    async def _send(self, socket: WebSocket, pending: _Pending) -> None:
        is_connected = True
        while item := await pending.get():
            number, future = item
            try:
                answer = await future
            except Exception as error:
                answer = {"conversation": None, "line": number, "error": log_failure(error)}
            self._lines.labels("refused" if "error" in answer else "answered").inc()
            self._alerts.inc(bool(answer.get("alert")))
            try:
                if is_connected:
                    await socket.send_text(json.dumps(answer))
            except (WebSocketDisconnect, RuntimeError):
                # The turns that the client sent before it left still count.
                is_connected = False


def routes(
    model: Analyzer, token: str | None, options: LiveOptions, registry: CollectorRegistry
) -> APIRouter:
    live, router = _Live(model, options, registry), APIRouter()

    @router.websocket("/v1/live")
    async def turns(socket: WebSocket) -> None:
        try:
            await access.check_socket(socket, token)
            live.conversations()
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            await socket.send_denial_response(refusal)
            return
        is_offered = access.SUBPROTOCOL in socket.scope["subprotocols"]
        await socket.accept(access.SUBPROTOCOL if is_offered else None)
        await live.talk(socket)

    @router.get(
        "/v1/live/conversations",
        dependencies=[Depends(access.guard(token))],
        responses={
            200: {"model": OpenList},
            _MODEL_CANNOT_RUN_LIVE: {
                "model": schema.Refusal,
                "description": "The service's model cannot run live.",
            },
            **schema.refusals(401, 403, 422),
        },
    )
    async def open_conversations(limit: Annotated[int, fastapi.Query(ge=1)] = 100) -> Response:
        """The worst of the conversations that were sent to the WebSocket at `/v1/live`."""
        conversations = live.conversations()
        listed = {"open": len(conversations), "conversations": conversations.worst_first(limit)}
        # In ASCII, which can also spell half of an emoji.
        return Response(json.dumps(listed), 200, access.PRIVATE_HEADERS, "application/json")

    return router
