"""Runs the application under uvicorn, in one process or several."""

import gc
import os
import socket
import sys
import tempfile
from functools import partial
from typing import TYPE_CHECKING

import uvicorn
from uvicorn.supervisors import Multiprocess

from qa_engine.errors import InputError, QAError
from qa_engine.http.logs import logging_config
from qa_engine.http.metrics import SHARED_FOLDER_VARIABLE
from qa_engine.http.settings import Settings

if TYPE_CHECKING:
    from starlette.applications import Starlette

_BACKLOG = 2048
# A light question waits this long for the interpreter after each reply, behind each heavy one. The default is 5 ms.
_SWITCH_SECONDS = 0.0005
# A full collection stops every thread, and by default one large reply sets off several. Replies hold no cycles.
_COLLECTION_THRESHOLDS = (20_000, 2, 1000)
_SHUTDOWN_SECONDS = 10
# Longer than the 60 s for which proxies commonly keep a connection, so that they never reuse one as we close it.
_KEEP_ALIVE_SECONDS = 75


def listen(host: str, port: int) -> socket.socket:
    """Binds first, so that a taken port is a plain error and port 0 can be reported."""
    try:
        addresses = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise InputError(f"--host {host!r} is not an address of this machine.") from error
    family, _, protocol, _, address = min(addresses, key=lambda entry: entry[0] != socket.AF_INET)
    listener = socket.socket(family, socket.SOCK_STREAM, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(_BACKLOG)
    except OSError as error:
        listener.close()
        raise QAError(f"Cannot listen on {host} port {port}: {error.strerror}. See --host and --port.") from error
    return listener


def run(listener: socket.socket, settings: Settings, *, workers: int, log_level: str) -> None:
    config = uvicorn.Config(
        partial(_worker_app, settings),
        factory=True,
        workers=workers,
        backlog=_BACKLOG,
        log_config=logging_config(log_level),
        access_log=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=30,  # On a busy machine a starting worker misses the default 5 s.
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="qa-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        Multiprocess(config, [listener]).run()


def _worker_app(settings: Settings) -> "Starlette":
    from qa_engine.http.app import create_app
    from qa_engine.operations import local_call

    sys.setswitchinterval(_SWITCH_SECONDS)
    app = create_app(local_call().engine, settings)
    gc.freeze()
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    return app
