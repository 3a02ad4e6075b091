"""Why a request was not served, in words that a remote caller may see, with the HTTP status for it."""

from qa_engine.errors import DatabaseUnavailableError, InputError, QAError, QueryTimeoutError, UnknownTenantError
from qa_engine.graph.server.connection import ReadOnlyError, TenantBusyError

# Status -> the `error` code in the body, and what it means.
REFUSALS = {
    400: ("bad_request", "The input is not valid."),
    401: ("unauthorized", "A bearer token is needed, or the one given is unknown or revoked."),
    403: ("forbidden", "The tenant is not the token's, writes are not allowed, or the Host or Origin is foreign."),
    404: ("not_found", "There is no such path or tenant."),
    405: ("method_not_allowed", "The path does not take this method."),
    408: ("request_timeout", "The body did not arrive in time."),
    413: ("too_large", "The body is too large."),
    415: ("unsupported_media_type", "A browser sent a body that is not application/json."),
    429: ("rate_limited", "The token has made too many requests. See Retry-After."),
    500: ("internal", "The server failed. Its log has the cause."),
    503: ("unavailable", "The database is away, or the server or the tenant is busy. See Retry-After."),
    504: ("timeout", "A question ran past its budget of time or memory."),
}


class Refusal(Exception):
    def __init__(
        self, status: int, reason: str, *, code: str | None = None, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(reason)
        self.status = status
        self.code = code or REFUSALS.get(status, REFUSALS[400])[0]
        self.headers = headers


def unavailable(reason: str) -> Refusal:
    return Refusal(503, reason, headers={"Retry-After": "2"})


def refusal_for(error: Exception, *, token_tenant: str | None) -> Refusal:
    """Only messages about the caller's own input go out. The rest may name hosts, paths or other tenants."""
    match error:
        case Refusal():
            return error
        case UnknownTenantError():
            reason = f"The tenant {token_tenant!r} holds nothing yet." if token_tenant else str(error)
            return Refusal(404, reason, code="unknown_tenant")
        case InputError():
            return Refusal(400, str(error))
        case DatabaseUnavailableError():
            return unavailable("The database is not available. The server reconnects by itself; try again shortly.")
        case TenantBusyError():
            return unavailable(str(error))
        case ReadOnlyError():
            return Refusal(403, "This server's database takes no writes: it is a replica, or its user may only read.")
        case QueryTimeoutError():
            return Refusal(504, str(error))
        case QAError():
            return Refusal(500, "The database could not do that. The server's log has the cause.")
    return Refusal(500, REFUSALS[500][1])
