"""The routes and their guards, gathered into one ASGI application."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from qtod.server import error_responses
from qtod.server.guard import Guard
from qtod.server.routes import conversations, openai, page, rasa, rows, status, tables
from qtod.server.service import Service


def create_app(service: Service) -> FastAPI:
    # FastAPI's own pages of documentation would load their scripts from another site.
    app = FastAPI(title="qtod", summary="Talk to a table.", version=version("qtod"), docs_url=None, redoc_url=None)
    app.state.service = service
    for resource in (conversations, tables, openai, rasa, rows, status, page):
        app.include_router(resource.router)
    for error in error_responses.HANDLED:
        app.add_exception_handler(error, error_responses.handle)
    app.add_middleware(Guard, service=service)
    if origins := service.config.allowed_origins:  # outermost, so that a page can read a refusal too
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app
