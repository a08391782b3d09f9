"""The owner's file and its settings, read only when they are whole."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from qtod.catalog import Catalog
from qtod.errors import TableError
from qtod.server.live.outline import LINE_BY_LINE, Outline
from qtod.server.live.private import private_headers
from qtod.server.live.stamps import Stamp, is_open_for_writing, may_be_between_writes, stamp_of
from qtod.settings import SUFFIX, Settings
from qtod.tables import split_source


class Stamps(NamedTuple):
    table: Stamp
    sqlite_log: Stamp
    settings: Stamp


@dataclass(frozen=True)
class File:
    """One good reading of the source."""

    catalog: Catalog
    outline: Outline
    private: list[str]
    stamps: Stamps


class Unfinished(TableError):
    """The file is worth reading again, even if it has not changed, once `still_is` turns false."""

    def __init__(self, still_is: Callable[[], bool]) -> None:
        super().__init__("it has lost rows, and its writer may not have finished")
        self.still_is = still_is


class Source:
    def __init__(self, name: str, settings: Path | None, retriever: str | None) -> None:
        self.name, self.retriever, self._named_settings = name, retriever, settings
        self._path = split_source(name)[0]
        self.settings_path = settings or self._path.parent / (self._path.stem + SUFFIX)

    def stamps(self) -> Stamps:
        # Run as root, SQLite sets its log's owner on every read, which would pass for a change.
        log = stamp_of(Path(f"{self._path}-wal"))
        return Stamps(stamp_of(self._path), log._replace(changed=log.modified), stamp_of(self.settings_path))

    def read(self, stamps: Stamps, good: File | None = None) -> File:
        settings = Settings.load(self._named_settings) if self._named_settings else Settings.beside(self._path)
        outline = Outline.read(self.name)
        if good:
            outline.check_follows(good.outline)
            self._check_finished(outline, stamps.table, good)
        private = private_headers(outline.headers, settings)
        settings = replace(settings, hidden_columns=[*settings.hidden_columns, *private])
        catalog = Catalog.from_source(self.name, None, settings, self.retriever)
        if private_headers(catalog.table.cells.columns, settings):
            raise TableError(f"{self.name} changed while it was being read")
        return File(catalog, outline, private, stamps)

    def _check_finished(self, outline: Outline, stamp: Stamp, good: File) -> None:
        """A file that stops between two lines differs from one whose rows were deleted only in having a writer."""
        if self._path.suffix.lower() not in LINE_BY_LINE or not outline.is_shorter_than(good.outline):
            return
        looks_cut, before = outline.lacks_the_end_of(good.outline), good.stamps.table

        def has_a_writer() -> bool:
            return is_open_for_writing(self._path) or (looks_cut and may_be_between_writes(stamp, before))

        if has_a_writer():
            raise Unfinished(has_a_writer)
