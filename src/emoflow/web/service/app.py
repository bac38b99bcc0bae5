"""The service's routes."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import fastapi
from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi_offline import FastAPIOffline
from prometheus_client import generate_latest
from starlette.requests import ClientDisconnect

from emoflow import __version__
from emoflow.core.analyzer import Analyzer
from emoflow.core.errors import InputError, ModelError, short_repr
from emoflow.core.failure import Result
from emoflow.core.record import to_record
from emoflow.formats.options import ReadOptions
from emoflow.pipeline import summarizing
from emoflow.pipeline.errors import TooLargeError
from emoflow.pipeline.inputs import Upload, read_source
from emoflow.pipeline.open_conversations import LiveOptions
from emoflow.pipeline.options import SUMMARY_OPTIONS, parse_reading_options
from emoflow.pipeline.writers import FORMATS_WITH_ROWS, WRITERS, to_bytes, written_bytes
from emoflow.warnings_capture import capture_warnings
from emoflow.web.service import access, body, front_page, live, schema
from emoflow.web.service.access import PRIVATE_HEADERS
from emoflow.web.service.failure_log import log_failure
from emoflow.web.service.metrics import Metrics
from emoflow.web.service.request_queue import RequestQueue

_CLIENT_LEFT = 499
_OTHER_MEDIA_TYPES: dict[str, Any] = {writer.media_type: {} for writer in WRITERS.values()}
_SUMMARY_MEDIA_TYPES = {
    "json": "application/json",
    **{format: WRITERS[format].media_type for format in ("text", "html", "csv")},
}

# From an upload, its query, and the query's unknown parameters, to the response.
_Work = Callable[[Upload, Mapping[str, Any], list[str]], Response]


@dataclass(frozen=True)
class Service:
    model: Analyzer
    max_bytes: int
    queue: RequestQueue
    metrics: Metrics

    async def answer(self, request: Request, query: Mapping[str, Any], work: _Work) -> Response:
        """Every route that takes a body has these limits, and waits in this queue."""
        start = time.monotonic()
        try:
            body.check_declared_size(request, self.max_bytes)
            with self.queue.reserve_place():
                data, name = await body.receive_file(request, self.max_bytes)
                if not name or query["name"] != schema.DEFAULT_NAME:
                    name = query["name"]
                unknown = [key for key in request.query_params if key not in query]
                job = partial(work, Upload(name, data, self.max_bytes), query, unknown)
                response = await self.queue.run(job, request)
        except HTTPException:
            raise
        except Exception as error:
            raise _refusal(error) from None
        self.metrics.requests.labels(200).inc()
        self.metrics.seconds.observe(time.monotonic() - start)
        return response

    def analyze(self, upload: Upload, query: Mapping[str, Any], unknown: list[str]) -> Response:
        # Warnings name the caller's files, columns and ids, so they go to the caller.
        with capture_warnings() as warnings:
            warnings += (_unknown_parameter(key, query) for key in unknown)
            results = self._run_model(upload, query)
            format, rows = query["format"], query["rows"]
            if rows and format not in FORMATS_WITH_ROWS:
                warnings.append("`rows` was ignored; it needs format=csv or format=xlsx")
            content = None if format == "json" else to_bytes(results, format, rows)
        if content is None:
            return _json({"records": list(map(to_record, results)), "warnings": warnings})
        return _file(content, WRITERS[format].media_type, warnings)

    def report(self, upload: Upload, query: Mapping[str, Any], _unknown: list[str]) -> Response:
        return _json(front_page.build_answer(upload, query, self._run_model))

    def _run_model(self, upload: Upload, query: Mapping[str, Any]) -> list[Result]:
        conversations = list(read_source(upload, parse_reading_options(query)))
        results = list(self.model.analyze(conversations))
        self.metrics.count(results)
        return results


def _summarize(upload: Upload, query: Mapping[str, Any], unknown: list[str]) -> Response:
    given = {option.keyword: query[option.name] for option in SUMMARY_OPTIONS}
    if given["themes"] is not None:
        given["themes"] = summarizing.ThemesText(given["themes"])
    fix = "send it to /v1/analyze?format=jsonl, and summarize the answer"
    with capture_warnings() as warnings:
        warnings += (_unknown_parameter(key, query) for key in unknown)
        options = summarizing.parse_summary_options(**given)
        results = summarizing.require_labels(read_source(upload, ReadOptions()), fix)
        write = summarizing.WRITE_BY_FORMAT[query["format"]]
        content = written_bytes(write, summarizing.summarise(results, options))
    return _file(content, _SUMMARY_MEDIA_TYPES[query["format"]], warnings)


def _file(content: bytes, media_type: str, warnings: list[str]) -> Response:
    # Proxies limit the size of a header.
    header = json.dumps([warning[:300] for warning in warnings[:3]])
    return Response(content, 200, PRIVATE_HEADERS | {"Emoflow-Warnings": header}, media_type)


def _unknown_parameter(key: str, known: Iterable[str]) -> str:
    return f"the query parameter {short_repr(key)} was ignored; use {', '.join(known)}"


def create(
    model: Analyzer,
    token: str | None,
    max_bytes: int,
    queue: RequestQueue,
    live_options: LiveOptions,
) -> FastAPI:
    service = Service(model, max_bytes, queue, Metrics(queue))
    guard = access.guard(token)

    # The API's docs load their scripts from this service, and do not call an online validator.
    app: FastAPI = FastAPIOffline(
        title="emoflow",
        version=__version__,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )

    @app.post(
        "/v1/analyze",
        dependencies=[Depends(guard)],
        responses={200: {"model": schema.Answer, "content": _OTHER_MEDIA_TYPES}}
        | schema.refusals(),
        openapi_extra={"requestBody": schema.BODY},
    )
    async def analyze(
        request: Request,
        query: Annotated[schema.Query, fastapi.Query()],
    ) -> Response:
        """Who felt what, and why: a record for each conversation in the body."""
        return await service.answer(request, dict(query), service.analyze)

    @app.post(
        "/v1/summarize",
        dependencies=[Depends(guard)],
        responses={200: {"content": {kind: {} for kind in _SUMMARY_MEDIA_TYPES.values()}}}
        | schema.refusals(),
        openapi_extra={"requestBody": schema.SUMMARY_BODY},
    )
    async def summarize(
        request: Request,
        query: Annotated[schema.SummaryQuery, fastapi.Query()],
    ) -> Response:
        """What keeps going wrong: the themes of the analysed conversations in the body."""
        return await service.answer(request, dict(query), _summarize)

    app.include_router(live.routes(model, token, live_options, service.metrics.registry))

    @app.get("/healthz")
    async def health() -> schema.Health:
        """Answers when the model is loaded, even if the queue is full."""
        return schema.Health(status="ok", model=model.name)

    @app.get(
        "/metrics",
        dependencies=[Depends(guard)],
        response_class=PlainTextResponse,
        responses={code: _as_json(each) for code, each in schema.refusals(401, 403).items()},
    )
    async def metrics() -> Response:
        """In Prometheus's text format."""
        text = generate_latest(service.metrics.registry)
        return Response(text, media_type="text/plain; version=0.0.4")

    _add_front_page(app, service, token)

    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    async def send_refusal(request: Request, error: Exception) -> Response:
        refusal = error if isinstance(error, HTTPException) else _refusal(error)
        if request.method == "POST":
            service.metrics.requests.labels(refusal.status_code).inc()
        return _json({"detail": refusal.detail}, refusal.status_code, dict(refusal.headers or {}))

    return app


def _add_front_page(app: FastAPI, service: Service, token: str | None) -> None:
    front = front_page.front_html(has_token=bool(token), max_bytes=service.max_bytes)

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
        return HTMLResponse(front, 200, PRIVATE_HEADERS | policy)

    @app.post("/report", dependencies=[Depends(access.guard(token))], include_in_schema=False)
    async def report(
        request: Request,
        query: Annotated[schema.Query, fastapi.Query()],
    ) -> Response:
        """For the page only. Its messages name the page's controls in place of flags."""
        try:
            return await service.answer(request, dict(query), service.report)
        except HTTPException as refusal:
            if isinstance(refusal.detail, str):
                refusal.detail = front_page.reword(refusal.detail)
            raise


def _as_json(described: dict[str, object]) -> dict[str, object]:
    """Without this, FastAPI documents a refusal with the media type of the route's answer."""
    shape = {"$ref": "#/components/schemas/Refusal"}
    return {
        "description": described["description"],
        "content": {"application/json": {"schema": shape}},
    }


def _refusal(error: Exception) -> HTTPException:
    match error:
        case TooLargeError():
            return HTTPException(413, str(error))
        case InputError():
            return HTTPException(422, str(error))
        case RequestValidationError():
            faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
            return HTTPException(422, "; ".join(faults))
        case ModelError():
            return HTTPException(502, str(error))
        case ClientDisconnect():
            return HTTPException(_CLIENT_LEFT, "the client left")
    return HTTPException(500, log_failure(error))


def _json(content: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    # JSON in ASCII can also hold half of an emoji, which UTF-8 cannot.
    return Response(
        json.dumps(content), status, PRIVATE_HEADERS | (headers or {}), "application/json"
    )
