"""From the command line's arguments to a ready assistant, as soon as can be."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from qtod.examples import BIKES
from qtod.generation import is_converted, load_engine

if TYPE_CHECKING:
    from qtod.assistant import Assistant


def open_assistant(
    tables: Sequence[str] | None, model: str | None, retriever: str | None, settings: Path | None
) -> "Assistant":
    """A converted model loads while the tables open. A download waits for them, so a wrong path fails at once."""
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(load_engine, model) if is_converted(model) else None
        from qtod.assistant import Assistant
        from qtod.catalog import open_catalogs

        catalogs = open_catalogs(tables or [BIKES], None, settings, retriever)
        return Assistant(catalogs, loading.result() if loading else load_engine(model))
