"""What the owner chooses when starting a server."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MAX_BODY_BYTES = 1_000_000
REMOTE_RATE = 120  # requests a minute from one address on another machine, unless the owner sets a rate
WORKERS = 32  # the engine joins their calls into batches
MAX_WAIT_SECONDS = 10  # for a worker


@dataclass(frozen=True)
class Config:
    tables: Sequence[str]
    settings: Path | None = None
    retriever: str | None = None
    redis: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    allowed_hosts: Sequence[str] = ()
    allowed_origins: Sequence[str] = ()
    rate: int | None = None  # 0 sets no limit
    queue: int = 64  # turns in progress or waiting
    max_conversations: int = 100_000
    idle_seconds: int = 3600
    store_messages: bool = False
