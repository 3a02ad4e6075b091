"""A refusal as an HTTP reply."""

from typing import Annotated

import msgspec
from starlette.responses import Response

from qa_engine.operations.refusals import Refusal


class Problem(msgspec.Struct):
    """The body of every reply that is not a success."""

    error: Annotated[str, msgspec.Meta(description="A code for programs.")]
    reason: Annotated[str, msgspec.Meta(description="A sentence for people.")]


def response_to(refusal: Refusal) -> Response:
    problem = Problem(refusal.code, str(refusal).encode(errors="replace").decode())
    return Response(msgspec.json.encode(problem), refusal.status, refusal.headers, "application/json")
