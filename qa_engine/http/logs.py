"""Structured logs: one JSON object a line on standard error, with no secrets and no questions."""

import logging
import re
from datetime import UTC, datetime
from typing import Any

import msgspec

from qa_engine.graph.state.tokens import TOKEN_PREFIX

logger = logging.getLogger("qa_engine.http")

# Nothing that we log holds these; a library's error message might.
_SECRETS = re.compile(rf"(?<=://)[^/\s]*(?=@)|(?<=password=)[^&\s]+|(?<=[Bb]earer )\S+|\b{TOKEN_PREFIX}[\w-]{{43}}")


def _masked(text: str) -> str:
    return _SECRETS.sub("***", text).encode(errors="replace").decode()


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": _masked(record.getMessage()),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if "cause" in entry:
            entry["cause"] = _masked(entry["cause"])
        if record.exc_info:
            entry["traceback"] = _masked(self.formatException(record.exc_info))
        return msgspec.json.encode(entry).decode()


def logging_config(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`. Libraries log warnings only, as their other lines may hold users' text."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json", "stream": "ext://sys.stderr"}},
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "error" else "WARNING"},
        "loggers": {logger.name: {"level": level.upper()}},
    }
