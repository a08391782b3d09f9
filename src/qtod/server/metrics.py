"""Prometheus metrics. No label holds anything that a visitor typed."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from qtod.dialogue import Reply
from qtod.server.gaps import gap_in


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("qtod_requests", "HTTP requests, by status.", ["status"], registry=registry)
        self.queue = Gauge("qtod_queue", "Requests in progress or waiting for a worker.", registry=registry)
        self.rows = Gauge("qtod_table_rows", "Rows being served.", ["table"], registry=registry)
        self.stale = Gauge("qtod_table_stale", "1 while a changed file cannot be served.", ["table"], registry=registry)
        self._turns = Counter("qtod_turns", "Turns, by outcome.", ["outcome"], registry=registry)
        self._plain = Counter("qtod_plain_replies", "Replies whose wording failed the check.", registry=registry)
        self._seconds = Histogram("qtod_turn_seconds", "The time of each step of a turn.", ["step"], registry=registry)

    def note(self, reply: Reply) -> None:
        self._turns.labels(gap_in(reply) or ("answered" if reply.query else "chat")).inc()
        self._plain.inc(reply.plain)
        for step, seconds in reply.timings.items():
            self._seconds.labels(step).observe(seconds)
