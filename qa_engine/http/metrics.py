"""Prometheus metrics. No label holds a tenant or a user's text, so /metrics needs no token."""

import os
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from qa_engine.answer import Status

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "qa_http_requests", "Requests, by route and HTTP status.", ["route", "status"], registry=self._registry
        )
        self._seconds = Histogram(
            "qa_http_request_seconds", "Time to reply, by route.", ["route"], buckets=_SECONDS, registry=self._registry
        )
        self._answers = Counter("qa_answers", "Questions, by the answer's status.", ["status"], registry=self._registry)
        for status in get_args(Status):
            self._answers.labels(status)  # A series must exist at zero for rate() to see its first increase.

    def observe(self, route: str, status: int, seconds: float, answer_status: str | None) -> None:
        self._requests.labels(route, str(status)).inc()
        self._seconds.labels(route).observe(seconds)
        if answer_status:
            self._answers.labels(answer_status).inc()

    def render(self) -> bytes:
        """With several workers, adds up the files that each keeps in the shared folder."""
        if SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)
