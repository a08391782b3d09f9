"""Where conversations are kept between turns."""

from typing import Protocol


class Store(Protocol):
    """Texts by key. Each is forgotten a fixed time after it was last written."""

    def get(self, key: str) -> str | None: ...

    def swap(self, key: str, old: str | None, new: str) -> bool:
        """Write `new` if the key still holds `old`, which is None for a new key. Tell whether it did."""

    def delete(self, key: str) -> None: ...

    def count(self) -> int: ...

    def trim(self, size: int) -> None:
        """Forget all but the `size` that were written last."""


def open_store(name: str, seconds: int, redis_url: str | None) -> Store:
    if redis_url:
        from qtod.server.stores.redis import RedisStore

        return RedisStore(redis_url, name, seconds)
    from qtod.server.stores.sqlite import SqliteStore

    return SqliteStore(name, seconds)
