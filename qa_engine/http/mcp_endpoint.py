"""Serves MCP at /mcp, starting the SDK at the first request: its import is slow and large, and many never use it."""

import asyncio
import importlib

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qa_engine.operations.base import CALL_SCOPE_KEY, Call, Runner


class McpEndpoint:
    def __init__(self) -> None:
        self._started: asyncio.Future[ASGIApp] | None = None
        self._task: asyncio.Task[None] | None = None

    async def serve(self, caller: tuple[Call, Runner], body: bytes, scope: Scope, receive: Receive, send: Send) -> None:
        """`body` has been read already, to bound it, and is replayed to the SDK."""
        if self._started is None:
            self._started = asyncio.get_running_loop().create_future()
            self._task = asyncio.create_task(self._run(self._started))
        endpoint = await asyncio.shield(self._started)
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await endpoint({**scope, CALL_SCOPE_KEY: caller}, replay, send)

    async def close(self) -> None:
        if self._task is not None:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self, started: asyncio.Future[ASGIApp]) -> None:
        """The SDK's task group must be entered and left by one task, which outlives the requests."""
        try:
            server = await asyncio.to_thread(importlib.import_module, "qa_engine.agents.mcp_server")
            async with server.http_endpoint() as endpoint:
                started.set_result(endpoint)
                await asyncio.Event().wait()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)
        finally:
            self._started = None
