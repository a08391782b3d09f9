"""The store that several servers share."""

from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from qtod.server.errors import ServerError

_TIMEOUT_SECONDS = 2
# KEYS[1] is a sorted set of the live keys by their expiry, on Redis's own clock.
_PURGE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + clock[2] / 1000
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
"""
_COUNT = _PURGE + "return redis.call('ZCARD', KEYS[1])"
_SWAP = f"""{_PURGE}
if (redis.call('GET', KEYS[2]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[2], ARGV[2], 'EX', ARGV[3])
redis.call('ZADD', KEYS[1], now + ARGV[3] * 1000, KEYS[2])
redis.call('EXPIRE', KEYS[1], ARGV[3])
return 1
"""


class RedisStore:
    def __init__(self, url: str, name: str, seconds: int) -> None:
        self._index, self._seconds = f"qtod:{name}", seconds
        try:
            self._redis = redis.Redis.from_url(
                url,
                decode_responses=True,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),  # a swap that is sent twice would pass for another server's
            )
            self._run("PING")
        except (ValueError, TypeError):  # the client's own words may quote a password
            raise ServerError(
                "the Redis URL is wrong; write it as redis://host:6379, with any password percent-encoded"
            ) from None

    def get(self, key: str) -> str | None:
        found: str | None = self._run("GET", self._named(key))
        return found

    def swap(self, key: str, old: str | None, new: str) -> bool:
        return bool(self._run("EVAL", _SWAP, 2, self._index, self._named(key), old or "", new, self._seconds))

    def delete(self, key: str) -> None:
        self._forget(self._named(key))

    def count(self) -> int:
        return int(self._run("EVAL", _COUNT, 1, self._index))

    def trim(self, size: int) -> None:
        if oldest := self._run("ZRANGE", self._index, 0, -size - 1):
            self._forget(*oldest)

    def _forget(self, *names: str) -> None:
        self._run("DEL", *names)
        self._run("ZREM", self._index, *names)

    def _named(self, key: str) -> str:
        return f"{self._index}:{key}"

    def _run(self, *command: object) -> Any:
        try:
            return self._redis.execute_command(*command)  # type: ignore[no-untyped-call]
        except redis.RedisError as error:
            raise ServerError(f"cannot use Redis: {error}") from error
