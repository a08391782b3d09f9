"""Talk to any table."""

from typing import TYPE_CHECKING, Any

from qtod.dialogue import Reply
from qtod.errors import QtodError
from qtod.settings import Settings

if TYPE_CHECKING:
    from qtod.assistant import Assistant, Conversation

__all__ = ["Assistant", "Conversation", "QtodError", "Reply", "Settings"]


def __getattr__(name: str) -> Any:
    """These two load the table and model libraries, which `qtod --help` must not wait for."""
    if name in ("Assistant", "Conversation"):
        from qtod import assistant

        return getattr(assistant, name)
    raise AttributeError(f"module 'qtod' has no attribute {name!r}")
