"""What `qa serve` was told, and the limits that it keeps."""

from dataclasses import dataclass

MAX_BODY_BYTES = 1024 * 1024
MAX_NESTING = 32
BODY_SECONDS = 30
DEFAULT_RATE_LIMIT = 12_000


@dataclass(frozen=True)
class Settings:
    tenant: str | None = None
    beyond_loopback: bool = False
    rate_limit: int = DEFAULT_RATE_LIMIT  # Requests a minute for each token; 0 for no limit.
    record_unanswered: bool = False
