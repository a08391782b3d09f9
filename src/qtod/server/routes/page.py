"""The chat page and the script that embeds it."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from qtod.server.errors import Refusal
from qtod.server.routes.common import Served

router = APIRouter(include_in_schema=False)

_STATIC = Path(__file__).parents[1] / "static"
_ASSETS = {"chat.css": "text/css"} | dict.fromkeys(("chat.js", "records.js", "embed.js"), "text/javascript")
# Pictures may come from wherever the table's cells point. Nothing else is loaded from another site.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src http: https: data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


@router.get("/")
async def page(service: Served) -> FileResponse:
    policy = " ".join([_POLICY, *service.config.allowed_origins])
    return FileResponse(_STATIC / "index.html", headers={"Content-Security-Policy": policy})


@router.get("/{name}")
async def asset(name: str) -> FileResponse:
    if name not in _ASSETS:
        raise Refusal(404, "Not Found")
    return FileResponse(_STATIC / name, media_type=_ASSETS[name])
