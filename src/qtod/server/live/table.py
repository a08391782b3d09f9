"""One served table. Each version is a whole new catalog, so a turn in progress keeps the one that it began with."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from qtod import progress
from qtod.catalog import Catalog
from qtod.errors import SettingsError, TableError
from qtod.server.errors import Refusal
from qtod.server.live.edits import Editor, standing
from qtod.server.live.log import EditLog, Edits
from qtod.server.live.overlay import check_types, overlaid
from qtod.server.live.private import columns_notice
from qtod.server.live.source import File, Source, Stamps, Unfinished
from qtod.server.live.stamps import wait_for_quiet
from qtod.tables import Table

_TURN_PATIENCE_SECONDS = 3  # how long turns wait for a reload before they go on with the old table
_EDIT_PATIENCE_SECONDS = 600
_RETRY_SECONDS = 5

Result = TypeVar("Result")


class LiveTable:
    def __init__(self, source: str, settings: Path | None = None, retriever: str | None = None) -> None:
        self._source, self.log = Source(source, settings, retriever), EditLog(source)
        self._starting = threading.Lock()
        self._reload: threading.Thread | None = None
        self._reload_began = self._retry_at = 0.0
        self._rejection: Exception | None = None  # of the file as it stands
        self._outage: Exception | None = None  # a fault that is not the file's, such as a full disk or a lost cluster
        self._version = 0  # of the log, as it is being served
        self._seen = self._source.stamps()
        file = self._source.read(self._seen)
        with self.log.lock:
            self._serve(file, newly_read=True)

    @property
    def problem(self) -> str | None:
        """Why the table is stale."""
        error = self._outage or self._rejection
        return str(error) if error else None

    def current(self) -> Catalog:
        self._await_reload(_TURN_PATIENCE_SECONDS)
        return self.catalog

    def edit(self, make: Callable[[Editor], Result]) -> tuple[Result, Table]:
        """When this returns, the edits are on the disk and every later turn sees them. If it raises, none is made."""
        self._await_reload(_EDIT_PATIENCE_SECONDS)  # an edit after a change to the file is made on the changed file
        with self.log.lock:
            file, logged = self._file.catalog, self.log.read()
            editor = Editor(file.table, standing(file.table, logged))
            try:
                result = make(editor)
                table = overlaid(file.table, editor.edits, file.settings) if editor.edits else file.table
            except TableError as error:
                raise Refusal(422, f"the table would be unusable: {error}") from error
            check_types(self.catalog.table, table, {i: e for i, e in editor.edits.items() if e != logged.get(i)})
            self._commit(self._file, self._indexed(table, self._file), logged, editor.edits)
            return result, table

    def columns_notice(self) -> list[str]:
        return columns_notice(self.catalog, self._file.private, self._source.settings_path)

    def _await_reload(self, patience: float) -> None:
        while self._is_behind() and time.monotonic() >= self._retry_at:  # a reload may end just short of a change
            with self._starting:
                if not (self._reload and self._reload.is_alive()):
                    self._reload = threading.Thread(target=self._catch_up, name="qtod-reload", daemon=True)
                    self._reload_began = time.monotonic()
                    self._reload.start()
                reload, deadline = self._reload, self._reload_began + patience
            reload.join(max(0, deadline - time.monotonic()))
            if reload.is_alive():
                return

    def _is_behind(self) -> bool:
        return self._needs_reading(self._source.stamps()) or self.log.version() != self._version

    def _needs_reading(self, stamps: Stamps) -> bool:
        rejection = self._rejection
        return stamps != self._seen or (isinstance(rejection, Unfinished) and not rejection.still_is())

    def _catch_up(self) -> None:
        try:
            while self._is_behind():
                stamps = self._source.stamps()
                wait_for_quiet(stamps)
                if stamps == self._source.stamps():
                    self._take(stamps)
        except Exception as error:  # whatever a strange file does to a reader, the last good table goes on
            self._complain(error)
            self._outage, self._retry_at = error, time.monotonic() + _RETRY_SECONDS

    def _take(self, stamps: Stamps) -> None:
        old, reading = self._file, self._needs_reading(stamps)
        try:
            file = self._source.read(stamps, old) if reading else old
            with self.log.lock:
                if stamps != self._source.stamps():
                    return  # it changed while it was being read
                self._outage = None
                if reading or self.log.version() != self._version:
                    self._serve(file, newly_read=reading)
        except (TableError, SettingsError) as error:
            self._complain(error)
            self._outage, self._rejection, self._seen = None, error.with_traceback(None), stamps
            if not reading:  # the fault is in another server's edits
                self._version = self.log.version()
            return
        if reading:
            self._rejection, self._seen = None, stamps
            same = (file.outline.headers, file.private) == (old.outline.headers, old.private)
            for line in [f"Reloaded {self._source.name}."] if same else self.columns_notice():
                progress.notice(line)

    def _serve(self, file: File, newly_read: bool) -> None:
        base, logged = file.catalog, self.log.read()
        edits = standing(base.table, logged)
        try:
            table = overlaid(base.table, edits, base.settings) if edits else base.table
        except TableError as error:
            raise TableError(f"with the edits in {self.log.path}, {self._source.name} is unusable: {error}") from error
        catalog = base if newly_read and not edits else self._indexed(table, file)
        # Only the file as it now stands may retire an edit: another server may have made it on a newer one than ours.
        self._commit(file, catalog, logged, edits if file.stamps == self._source.stamps() else logged)

    def _indexed(self, table: Table, file: File) -> Catalog:
        """Even for a table with no edits left, since on a cluster the earlier ones have retired the file's index."""
        source = self._source
        return Catalog.from_table(table, file.catalog.settings, retriever=source.retriever, edited_file=source.name)

    def _commit(self, file: File, catalog: Catalog, logged: Edits, edits: Edits) -> None:
        self.log.write(logged, edits)
        self._file, self.catalog = file, catalog
        self._version = self.log.version()

    def _complain(self, error: Exception) -> None:
        if self.problem != str(error):
            progress.notice(f"Still serving the last good {self._source.name}: {error}")
