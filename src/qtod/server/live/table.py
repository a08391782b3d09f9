"""One served table. Each version is a whole new catalog, so a turn in progress keeps the one that it began with."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from qtod import progress
from qtod.catalog import Catalog
from qtod.errors import SettingsError, TableError
from qtod.server.errors import Refusal
from qtod.server.live import changes
from qtod.server.live.changes import Outline, Stamp
from qtod.server.live.edits import Editor, standing
from qtod.server.live.log import EditLog, Edits
from qtod.server.live.overlay import check_types, overlaid
from qtod.server.live.private import private_headers
from qtod.settings import SUFFIX, Settings
from qtod.tables import Table, split_source
from qtod.text import label_of

PATIENCE_SECONDS = 3  # how long turns wait for a reload before they go on with the old table
_EDIT_PATIENCE_SECONDS = 600
_RETRY_SECONDS = 5  # after a fault that is not the file's, such as a full disk or a lost cluster

Result = TypeVar("Result")


@dataclass(frozen=True)
class File:
    """The last good reading of the owner's file."""

    catalog: Catalog
    outline: Outline
    private: list[str]
    stamps: tuple[Stamp, ...]


class LiveTable:
    def __init__(self, source: str, settings: Path | None = None, retriever: str | None = None) -> None:
        self._source, self._named_settings, self._retriever = source, settings, retriever
        self._path = split_source(source)[0]
        self.settings_path = settings or self._path.parent / (self._path.stem + SUFFIX)
        self.log = EditLog(source)
        self.problem: str | None = None  # why the file as it stands is not being served
        self._starting = threading.Lock()
        self._reload: threading.Thread | None = None
        self._patience_ends = self._retry_at = 0.0
        self._version = 0  # of the log, as it is being served
        self.file = self._read(self._stamps(), None)
        self._seen = self.file.stamps
        with self.log.lock:
            self._serve(self.file)

    def current(self) -> Catalog:
        if self._is_behind() and time.monotonic() >= self._retry_at:
            with self._starting:
                if not (self._reload and self._reload.is_alive()):
                    thread = threading.Thread(target=self._catch_up, name="qtod-reload", daemon=True)
                    thread.start()
                    self._reload, self._patience_ends = thread, time.monotonic() + PATIENCE_SECONDS
                reload = self._reload
            reload.join(max(0, self._patience_ends - time.monotonic()))
        return self.catalog

    def edit(self, make: Callable[[Editor], Result]) -> tuple[Result, Table]:
        """When this returns, the edits are on the disk and every later turn sees them. If it raises, none is made."""
        self.current()
        if self._reload:  # an edit that came after a change to the file must be made on the changed file
            self._reload.join(_EDIT_PATIENCE_SECONDS)
        with self.log.lock:
            file, logged = self.file.catalog, self.log.read()
            editor = Editor(file.table, standing(file.table, logged))
            try:
                result = make(editor)
                table = overlaid(file.table, editor.edits, file.settings) if editor.edits else file.table
            except TableError as error:
                raise Refusal(422, f"the table would be unusable: {error}") from error
            check_types(self.catalog.table, table, {i: e for i, e in editor.edits.items() if e != logged.get(i)})
            self._commit(self.file, table, logged, editor.edits)
            return result, table

    def columns_notice(self) -> list[str]:
        """Who can see what, for the owner."""
        table, private = self.catalog.table, self.file.private
        lines = [f"{table.name}: {len(table):,} rows. Public columns: {', '.join(table.cells.columns)}."]
        if private:
            lines.append(f"  Hidden because they look private: {', '.join(private)}.")
            costs = [header for header in private if "cost" in label_of(header)]
            if costs and not any(column.money for column in table.columns):
                lines.append(f'  No price is public: until you list "{costs[0]}", nobody can ask what things cost.')
            listed = json.dumps([*self.catalog.settings.public_columns, (costs or private)[0]], ensure_ascii=False)
            lines.append(f"  To show one, put this line at the top of {self.settings_path}: public_columns = {listed}")
        return lines

    def _stamps(self) -> tuple[Stamp, ...]:
        # Run as root, SQLite sets its log's owner on every read, which would pass for a change.
        log = changes.stamp(Path(f"{self._path}-wal"))
        return changes.stamp(self._path), log._replace(changed=log.modified), changes.stamp(self.settings_path)

    def _is_behind(self) -> bool:
        return self._stamps() != self._seen or self.log.version() != self._version

    def _catch_up(self) -> None:
        try:
            while self._is_behind():
                stamps = self._stamps()
                changes.wait_for_quiet(stamps)
                shrunk = stamps[0].size < self.file.stamps[0].size and changes.is_text(self._path)
                if shrunk and changes.is_open_for_writing(self._path):
                    return
                if stamps == self._stamps():
                    self._take(stamps)
        except Exception as error:  # whatever a strange file does to a reader, the last good table goes on
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            self._complain(error)

    def _take(self, stamps: tuple[Stamp, ...]) -> None:
        old = self.file
        try:
            file = old if stamps == self._seen else self._read(stamps, old.outline)
            with self.log.lock:
                if stamps != self._stamps():
                    return  # it changed while it was being read
                if file is not old or self.log.version() != self._version:
                    self._serve(file)
        except (TableError, SettingsError) as error:
            self._complain(error)
            if stamps == self._seen:  # the fault is in another server's edits
                self._version = self.log.version()
            self._seen = stamps
            return
        self._seen = stamps
        if file is not old:
            self.problem = None
            same = (file.outline.headers, file.private) == (old.outline.headers, old.private)
            for line in [f"Reloaded {self._source}."] if same else self.columns_notice():
                progress.notice(line)

    def _read(self, stamps: tuple[Stamp, ...], good: Outline | None) -> File:
        settings = Settings.load(self._named_settings) if self._named_settings else Settings.beside(self._path)
        outline = changes.outline(self._source)
        if good:
            outline.check_follows(good)
        private = private_headers(outline.headers, settings)
        settings = replace(settings, hidden_columns=[*settings.hidden_columns, *private])
        catalog = Catalog.from_source(self._source, None, settings, self._retriever)
        if private_headers(catalog.table.cells.columns, settings):
            raise TableError(f"{self._source} changed while it was being read")
        return File(catalog, outline, private, stamps)

    def _serve(self, file: File) -> None:
        base, logged = file.catalog, self.log.read()
        edits = standing(base.table, logged)
        try:
            table = overlaid(base.table, edits, base.settings) if edits else base.table
        except TableError as error:
            raise TableError(f"with the edits in {self.log.path}, {self._source} is unusable: {error}") from error
        # Only the file as it now stands may retire an edit: another server may have made it on a newer one than ours.
        self._commit(file, table, logged, edits if file.stamps == self._stamps() else logged)

    def _commit(self, file: File, table: Table, logged: Edits, edits: Edits) -> None:
        catalog = file.catalog
        if table is not catalog.table:
            catalog = Catalog.from_table(table, catalog.settings, retriever=self._retriever)
        self.log.write(logged, edits)
        self.file, self.catalog = file, catalog
        self._version = self.log.version()

    def _complain(self, error: Exception) -> None:
        if self.problem != str(error):
            self.problem = str(error)
            progress.notice(f"Still serving the last good {self._source}: {error}")
