"""The Starlette application: joins the declared routes, MCP, the web page and the probes to the gate."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from pydantic import BaseModel
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from qa_engine.answer import Answer
from qa_engine.engine import Engine
from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.http import ask_routes, explore_routes, inputs, memory_routes, metrics
from qa_engine.http.access import Gate, foreign_header
from qa_engine.http.envelope import Envelope, notes_of
from qa_engine.http.logs import logger
from qa_engine.http.mcp_endpoint import McpEndpoint
from qa_engine.http.openapi import openapi_document
from qa_engine.http.refusals import Refusal, unavailable
from qa_engine.http.routing import Call, Route, TenantRequest
from qa_engine.http.settings import MAX_WAITING_REQUESTS, Settings
from qa_engine.http.tenant_state import UnansweredReport

ROUTES: list[Route] = [*ask_routes.ROUTES, *memory_routes.ROUTES, *explore_routes.ROUTES]

# Enough that a few slow queries do not hold up the rest; more only contend for the interpreter.
_THREADS = 8

_Result = TypeVar("_Result")
_Endpoint = Callable[[Request], Awaitable[Response]]


def create_app(engine: Engine, settings: Settings | None = None) -> Starlette:
    service = _Service(engine, settings or Settings())
    by_path: dict[str, dict[str, Route]] = {}
    for route in ROUTES:
        by_path.setdefault(route.path, {})[route.method] = route
    routes = [
        *(routing.Route(path, partial(service.api, found), methods=list(found)) for path, found in by_path.items()),
        routing.Route("/mcp", service.mcp, methods=["GET", "POST", "DELETE"]),
        routing.Route("/healthz", _health),
        routing.Route("/readyz", service.public(service.readiness)),
        routing.Route("/metrics", service.public(service.measurements)),
        routing.Route("/openapi.json", service.public(_openapi)),
        routing.Route("/", service.public(service.page)),
        routing.Route("/static/{path:path}", service.public(service.page)),
    ]
    app = Starlette(
        routes=routes,
        middleware=[Middleware(Envelope, service.metrics, frozenset(route.path for route in routes))],
        exception_handlers={HTTPException: _no_route},
        lifespan=service.lifespan,
    )
    app.router.redirect_slashes = False  # A redirect would be built from the unchecked Host header.
    return app


class _Lane:
    """Threads for blocking work, behind a bounded queue."""

    def __init__(self, name: str) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, name)
        self._waiting = 0

    async def run(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        if self._waiting >= MAX_WAITING_REQUESTS:
            raise unavailable(f"The server is overloaded: {MAX_WAITING_REQUESTS:,} requests are waiting.")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        finally:
            self._waiting -= 1


class _Service:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.metrics = metrics.Metrics()
        self._engine = engine
        self._settings = settings
        self._gate = Gate(engine, settings)
        self._mcp = McpEndpoint()
        self._files = StaticFiles(directory=Path(__file__).with_name("static"))
        # Writes wait for their tenant's lock, for as long as a load takes, and must not hold up questions meanwhile.
        self._reads, self._writes = _Lane("read"), _Lane("write")

    @asynccontextmanager
    async def lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        yield
        await self._mcp.close()

    async def api(self, by_method: dict[str, Route], request: Request) -> Response:
        route = by_method["POST" if request.method == "POST" else "GET"]
        body = await inputs.read_body(request) if route.method == "POST" else b""
        lane = self._writes if route.writes else self._reads
        return Response(await lane.run(self._handle, route, request, body), media_type="application/json")

    async def mcp(self, request: Request) -> Response:
        body = await inputs.read_body(request)
        call, _ = await self._reads.run(self._admit, request, partial(inputs.parse_query, TenantRequest), False)
        if request.method != "POST":
            raise Refusal(405, "This MCP server keeps no sessions or streams. Use POST.", headers={"Allow": "POST"})
        return _Delegated(partial(self._mcp.serve, call, body))

    def public(self, endpoint: _Endpoint) -> _Endpoint:
        """For what holds no tenant's data: no token is needed, but an open server still refuses other sites."""

        async def checked(request: Request) -> Response:
            if foreign_header(request.headers):
                with suppress(DatabaseUnavailableError):  # The page must load, to say that the database is away.
                    await self._reads.run(self._gate.check_site, request.headers)
            return await endpoint(request)

        return checked

    async def page(self, request: Request) -> Response:
        path = request.path_params.get("path", "index.html")
        if not path.isprintable():
            raise HTTPException(404)
        return await self._files.get_response(path, request.scope)

    async def readiness(self, _request: Request) -> Response:
        await self._reads.run(self._engine.database.ping)
        return JSONResponse({"status": "ready"})

    async def measurements(self, _request: Request) -> Response:
        return Response(self.metrics.render(), media_type=metrics.CONTENT_TYPE)

    def _admit(
        self, request: Request, parse: Callable[[Request], TenantRequest], writes: bool
    ) -> tuple[Call, TenantRequest]:
        """Who is calling is settled before their input is looked at."""
        notes = notes_of(request.scope)
        notes.token = self._gate.identify(request.headers)
        self._gate.admit(notes.token, writes=writes)
        given = parse(request)
        call = self._gate.call_for(notes.token, given.tenant)
        notes.tenant = call.tenant_name
        return call, given

    def _handle(self, route: Route, request: Request, body: bytes) -> bytes:
        if route.method == "POST":
            call, given = self._admit(request, partial(inputs.parse_body, route.takes, body=body), route.writes)
        else:
            call, given = self._admit(request, partial(inputs.parse_query, route.takes), route.writes)
        result = route.handler(call, given)
        if route is ask_routes.ask:
            notes_of(request.scope).answer_status = result.status
            if result.status == "not_understood" and self._settings.record_unanswered:
                self._record_unanswered(call, result)
        if isinstance(result, BaseModel):
            return result.model_dump_json(by_alias=True).encode()
        return msgspec.json.encode(result.to_dict() if isinstance(result, Answer) else result)

    def _record_unanswered(self, call: Call, answer: Answer) -> None:
        try:
            UnansweredReport(self._engine.database, call.tenant().name).record(answer.question, answer.text)
        except QAError as error:  # The asker still gets the answer.
            logger.warning("unanswered question not recorded", extra={"fields": {"cause": str(error)}})


class _Delegated(Response):
    """A response that another ASGI application writes."""

    def __init__(self, app: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


async def _health(_request: Request) -> Response:
    return JSONResponse({"status": "ok"})


@cache
def _encoded_openapi() -> bytes:
    return msgspec.json.encode(openapi_document(ROUTES))


async def _openapi(_request: Request) -> Response:
    return Response(_encoded_openapi(), media_type="application/json")


async def _no_route(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        return Refusal(405, f"This path does not take {request.method}.", headers=dict(error.headers or {})).response()
    return Refusal(404, "There is no such path. /openapi.json lists them.").response()
