"""Requests to an OpenSearch cluster, which go on to another node when one fails."""

import os
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from qtod.errors import RetrieverError, how_to_install

PATIENCE_SECONDS = 30.0  # a cluster takes a few seconds to notice a lost node and elect a leader
SEARCH_SECONDS = 10.0
PAUSE_SECONDS = 0.2
PASSING_FAULTS = (429, 500, 502, 503, 504)


class Declined(RetrieverError):
    """The cluster understood a request and declined it."""

    def __init__(self, message: str, kind: str) -> None:
        super().__init__(message)
        self.kind = kind


class Cluster:
    def __init__(self, urls: str) -> None:
        """`urls` are parted by commas. Credentials in any of them serve for all."""
        nodes, credentials = _parse(urls)
        self.name = ", ".join(nodes)
        try:
            from opensearchpy import OpenSearch
        except ImportError:
            raise RetrieverError(f"OpenSearch needs its client; {how_to_install('cluster')}") from None
        self._nodes = len(nodes)
        self._client = OpenSearch(
            nodes,
            http_auth=credentials,
            ca_certs=os.environ.get("QTOD_OPENSEARCH_CA") or None,
            max_retries=0,
            retry_on_timeout=True,  # with no retries of the client's own, this only rests the silent node
            pool_maxsize=32,
        )
        greeting = self.ask("GET", "/", patience=0)
        if not isinstance(greeting, dict) or "cluster_name" not in greeting:
            raise self._stranger()

    def ask(
        self,
        method: str,
        path: str,
        body: Any = None,
        params: Mapping[str, str] | None = None,
        seconds: float = SEARCH_SECONDS,
        patience: float = PATIENCE_SECONDS,
    ) -> Any:
        """The request must be safe to repeat: it is tried on every node, and until `patience` runs out."""
        from opensearchpy import OpenSearchException, TransportError

        deadline, attempts = time.monotonic() + patience, 0
        while True:
            attempts += 1
            try:
                options = {**(params or {}), "request_timeout": seconds}
                return self._client.transport.perform_request(method, path, params=options, body=body)
            except TransportError as error:
                unreachable = not isinstance(error.status_code, int)
                if not unreachable and error.status_code not in PASSING_FAULTS:
                    raise self._declined(error) from None
                if attempts >= self._nodes and time.monotonic() >= deadline:
                    raise RetrieverError(f"cannot reach OpenSearch at {self.name}: {_reason(error)}") from None
            except OpenSearchException:
                raise self._stranger() from None
            if attempts >= self._nodes:
                time.sleep(PAUSE_SECONDS)

    def _stranger(self) -> RetrieverError:
        return RetrieverError(f"the server at {self.name} does not answer as OpenSearch does")

    def _declined(self, error: Any) -> Declined:
        if error.status_code in (401, 403):
            message = f"OpenSearch at {self.name} refused access ({error.status_code}); check the login"
            return Declined(message, "login")
        return Declined(f"OpenSearch at {self.name} refused a request: {_reason(error)}", str(error.error))


def _parse(urls: str) -> tuple[list[str], tuple[str, str] | None]:
    """No error repeats the text, which may hold a password."""
    nodes, login = [], os.environ.get("QTOD_OPENSEARCH_LOGIN", "")
    user, _, password = login.partition(":")
    for url in urls.split(","):
        try:
            parts = urlsplit(url.strip())
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or "@" in parts.path + parts.query + parts.fragment:
            raise RetrieverError(
                'the retriever must be "embedded" or OpenSearch URLs parted by commas, as in http://localhost:9200; '
                "percent-encode any punctuation in a password"
            )
        if parts.username:
            user, password = unquote(parts.username), unquote(parts.password or "")
        host = parts.netloc.rpartition("@")[2]
        port = ":80" if parts.scheme == "http" and not parts.port else ""  # the client would take 9200
        nodes.append(f"{parts.scheme}://{host}{port}{parts.path.rstrip('/')}")
    return nodes, (user, password) if user else None


def _reason(error: Any) -> str:
    cause = error.info
    if isinstance(cause, BaseException):
        while deeper := cause.__cause__ or cause.__context__:
            cause = deeper
        return str(getattr(cause, "strerror", None) or cause)
    if isinstance(cause, dict) and isinstance(cause.get("error"), dict):
        root = (cause["error"].get("root_cause") or [cause["error"]])[0]
        return " ".join(str(root.get("reason") or root.get("type")).split())[:200]
    return f"status {error.status_code}"
