"""The Starlette application: joins the declared routes, MCP, the web page and the probes to the gate."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
from starlette import routing
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from qa_engine import operations
from qa_engine.answer import Answer
from qa_engine.engine import Engine
from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.state.tokens import UnansweredReport
from qa_engine.http import inputs, metrics
from qa_engine.http.access import Gate, foreign_header
from qa_engine.http.envelope import Envelope, notes_of
from qa_engine.http.lanes import Lanes
from qa_engine.http.logs import logger
from qa_engine.http.mcp_endpoint import McpEndpoint
from qa_engine.http.openapi import openapi_document
from qa_engine.http.refusals import response_to
from qa_engine.http.settings import Settings
from qa_engine.operations import Call, Operation, asking
from qa_engine.operations.refusals import Refusal

ROUTES = [operation for operation in operations.all_operations() if operation.path]

Route = Operation[Any]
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


class _Service:
    def __init__(self, engine: Engine, settings: Settings) -> None:
        self.metrics = metrics.Metrics()
        self._engine = engine
        self._settings = settings
        self._gate = Gate(engine, settings)
        self._mcp = McpEndpoint()
        self._files = StaticFiles(directory=Path(__file__).with_name("static"))
        self._lanes = Lanes()

    @asynccontextmanager
    async def lifespan(self, _app: Starlette) -> AsyncIterator[None]:
        yield
        await self._mcp.close()

    async def api(self, by_method: dict[str, Route], request: Request) -> Response:
        route = by_method["POST" if request.method == "POST" else "GET"]
        body = await inputs.read_body(request) if route.method == "POST" else b""
        parse = partial(inputs.parse_body, body=body) if route.method == "POST" else inputs.parse_query
        call, given = await self._lanes.briefly(
            partial(self._admit, request, partial(parse, route.takes), route.writes)
        )
        work = partial(self._handle, route, call, given, request)
        if route.writes:
            return Response(await self._lanes.write(call.tenant_name, work), media_type="application/json")
        reply = await self._lanes.read(call.tenant_name, work, partial(_hang_up, request.receive))
        return Response(reply, media_type="application/json")

    async def mcp(self, request: Request) -> Response:
        body = await inputs.read_body(request)
        parse = partial(inputs.parse_query, operations.Request)
        call, _ = await self._lanes.briefly(partial(self._admit, request, parse, False))
        if request.method != "POST":
            raise Refusal(405, "This MCP server keeps no sessions or streams. Use POST.", headers={"Allow": "POST"})

        async def run(work: Callable[[], Any], writes: bool) -> Any:
            if writes:
                return await self._lanes.write(call.tenant_name, work)
            return await self._lanes.read(call.tenant_name, work, partial(_hang_up, request.receive))

        return _Delegated(partial(self._mcp.serve, (msgspec.structs.replace(call, front="mcp"), run), body))

    def public(self, endpoint: _Endpoint) -> _Endpoint:
        """For what holds no tenant's data: no token is needed, but an open server still refuses other sites."""

        async def checked(request: Request) -> Response:
            if foreign_header(request.headers):
                with suppress(DatabaseUnavailableError):  # The page must load, to say that the database is away.
                    await self._lanes.briefly(partial(self._gate.check_site, request.headers))
            return await endpoint(request)

        return checked

    async def page(self, request: Request) -> Response:
        path = request.path_params.get("path", "index.html")
        if not path.isprintable():
            raise HTTPException(404)
        return await self._files.get_response(path, request.scope)

    async def readiness(self, _request: Request) -> Response:
        await self._lanes.briefly(self._engine.database.ping)
        return JSONResponse({"status": "ready"})

    async def measurements(self, _request: Request) -> Response:
        return Response(self.metrics.render(), media_type=metrics.CONTENT_TYPE)

    def _admit(
        self, request: Request, parse: Callable[[Request], operations.Request], writes: bool
    ) -> tuple[Call, operations.Request]:
        """Who is calling is settled before their input is looked at."""
        notes = notes_of(request.scope)
        notes.token = self._gate.identify(request.headers)
        self._gate.admit(notes.token, writes=writes)
        given = parse(request)
        call = self._gate.call_for(notes.token, given.tenant)
        notes.tenant = call.tenant_name
        return call, given

    def _handle(self, route: Route, call: Call, given: operations.Request, request: Request) -> bytes:
        result = route.run(call, given)
        if route is asking.ask:
            notes_of(request.scope).answer_status = result.status
            if result.status == "not_understood" and self._settings.record_unanswered:
                self._record_unanswered(call, result)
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


async def _hang_up(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass


async def _health(_request: Request) -> Response:
    return JSONResponse({"status": "ok"})


@cache
def _encoded_openapi() -> bytes:
    return msgspec.json.encode(openapi_document(ROUTES))


async def _openapi(_request: Request) -> Response:
    return Response(_encoded_openapi(), media_type="application/json")


async def _no_route(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.status_code == 405:
        return response_to(
            Refusal(405, f"This path does not take {request.method}.", headers=dict(error.headers or {}))
        )
    return response_to(Refusal(404, "There is no such path. /openapi.json lists them."))
