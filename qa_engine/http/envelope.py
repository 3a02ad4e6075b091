"""What surrounds every request: security headers, failures as JSON, one log line and the metrics."""

import logging
import time
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qa_engine.errors import QAError
from qa_engine.graph.state.tokens import Token
from qa_engine.http.logs import logger
from qa_engine.http.metrics import Metrics
from qa_engine.http.refusals import response_to
from qa_engine.operations.refusals import Refusal, refusal_for

_NOTES_KEY = "qa_engine.notes"
_PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_CONTENT_SECURITY_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    b"base-uri 'none'; form-action 'self'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_SECURITY_HEADERS = [
    (b"content-security-policy", _CONTENT_SECURITY_POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),  # The page's address holds the question.
    (b"cross-origin-resource-policy", b"same-origin"),
]


@dataclass
class Notes:
    """What the handlers learn about a request, for its log line and metrics."""

    token: Token | None = None
    tenant: str | None = None
    answer_status: str | None = None


def notes_of(scope: Scope) -> Notes:
    notes: Notes = scope[_NOTES_KEY]
    return notes


class Envelope:
    def __init__(self, app: ASGIApp, metrics: Metrics, paths: frozenset[str]) -> None:
        self._app = app
        self._metrics = metrics
        self._paths = paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        notes = scope[_NOTES_KEY] = Notes()
        route = self._route_of(scope["path"])
        status = 0
        failure: Exception | None = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message.get("headers", ()),
                    *_SECURITY_HEADERS,
                    (b"cache-control", b"no-cache" if route in ("/", "/static") else b"no-store"),
                    (b"server-timing", b"total;dur=%.2f" % ((time.perf_counter() - started) * 1000)),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        except Exception as error:
            failure = error
            if not status:
                refusal = refusal_for(error, token_tenant=notes.token.tenant if notes.token else None)
                await response_to(refusal)(scope, receive, send_with_headers)
        seconds = time.perf_counter() - started
        self._metrics.observe(route, status, seconds, notes.answer_status)
        _log(scope, route, status, seconds, failure)

    def _route_of(self, path: str) -> str:
        """Only known paths are logged and counted by name: others are unbounded, and may hold anything."""
        return path if path in self._paths else "/static" if path.startswith("/static/") else "other"


def _log(scope: Scope, route: str, status: int, seconds: float, failure: Exception | None) -> None:
    is_bug = failure is not None and not isinstance(failure, Refusal | QAError)
    level = logging.ERROR if status >= 500 or is_bug else logging.DEBUG if route in _PROBES else logging.INFO
    if not logger.isEnabledFor(level):
        return
    notes = notes_of(scope)
    fields = {
        "method": scope["method"],
        "route": route,
        "status": status,
        "ms": round(seconds * 1000, 2),
        "client": (scope.get("client") or [None])[0],
        # A tenant's name is the caller's text until a success shows it to be real.
        "tenant": notes.token.tenant if notes.token else notes.tenant if status == 200 else None,
        "token_id": notes.token.id if notes.token else None,
        "answer": notes.answer_status,
        "cause": str(failure) if failure and status >= 500 else None,
    }
    present = {key: value for key, value in fields.items() if value is not None}
    logger.log(level, "request", extra={"fields": present}, exc_info=failure if is_bug else None)
