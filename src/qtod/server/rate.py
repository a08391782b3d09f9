"""A token bucket for each client."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from ipaddress import IPv6Address, ip_network

from qtod.server.addresses import is_loopback, parse_address
from qtod.server.config import REMOTE_RATE
from qtod.server.errors import Refusal

_MAX_CLIENTS = 50_000


class RateLimit:
    """`rate` is in requests a minute, which may all come at once. None limits only other machines, and 0 nobody."""

    def __init__(self, rate: int | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._clock = rate, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # requests left, and when

    def take(self, client: str) -> None:
        rate = self._rate if self._rate is not None else 0 if is_loopback(client) else REMOTE_RATE
        if not rate:
            return
        if isinstance(address := parse_address(client), IPv6Address):  # one subscriber has a whole /64
            client = str(ip_network((int(address), 64), strict=False) if int(address) >> 64 else address)
        now = self._clock()
        left, then = self._buckets.pop(client, (rate, now))
        left = min(rate, left + (now - then) * rate / 60)
        self._buckets[client] = (left - (left >= 1), now)
        if len(self._buckets) > _MAX_CLIENTS:
            self._buckets.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) * 60 / rate)
            raise Refusal(429, f"the limit is {rate:,} requests a minute; try again in a moment", wait)
