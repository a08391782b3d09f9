"""The token that tells the owner from a visitor."""

import os
import secrets

from filelock import FileLock
from starlette.datastructures import Headers

from qtod.server.disk import data_folder, using
from qtod.server.errors import ServerError

MIN_TOKEN_CHARACTERS = 16


def owner_token() -> tuple[str, str]:
    """The token for writes and reports, and where the owner can find it."""
    token, place = os.environ.get("QTOD_TOKEN"), "$QTOD_TOKEN"
    if not token:
        path = data_folder() / "token"
        with using(path), FileLock(path.with_suffix(".lock")):
            path.touch(0o600)
            if not path.stat().st_size:
                path.write_text(secrets.token_urlsafe(32), "utf-8")
            token, place = path.read_text("utf-8").strip(), str(path)
    if len(token) < MIN_TOKEN_CHARACTERS:
        raise ServerError(f"the token in {place} needs at least {MIN_TOKEN_CHARACTERS} characters")
    return token, place


def is_owner(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), token.encode())
