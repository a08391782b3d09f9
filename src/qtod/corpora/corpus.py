"""A corpus folder in the layout of the Q-TOD authors."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from qtod.errors import CorpusError

Row = dict[str, str]

BENCHMARKS = ("smd", "camrest", "mwoz")
SPLITS = ("train", "dev", "test")
# MultiWOZ repeats the number of matches and the booking reference in every row.
SHARED_COLUMNS = ("choice", "ref")
CONTACT_COLUMNS = ("address", "phone", "postcode")
_NAMING_COLUMNS = ("name", "poi", "event", "location")


@dataclass(frozen=True)
class Dialogue:
    """One conversation and its table. Utterances alternate, and the user speaks first."""

    corpus: str
    domain: str
    utterances: list[str]
    rows: list[Row]
    shared: Row = field(default_factory=dict)
    queries: dict[int, str] = field(default_factory=dict)  # annotated queries, by the position of their reply

    @property
    def reply_positions(self) -> range:
        return range(1, len(self.utterances), 2)


def name_of(row: Row) -> str:
    """The naming cell, which loading puts first."""
    return next(iter(row.values()), "")


class Corpus:
    """Files are read when first needed, so training never opens what it does not use."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.resolve().name.lower().replace("multiwoz", "mwoz")
        self._splits: dict[str, list[Dialogue]] = {}

    def has(self, name: str) -> bool:
        return self.path(name).is_file()

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.json"

    def split(self, name: str) -> list[Dialogue]:
        if name not in self._splits:
            with self._reading(name) as records:
                self._splits[name] = [_dialogue(self.name, record) for record in records]
        return self._splits[name]

    @cached_property
    def entities(self) -> dict[str, list[Any]]:
        """The values that Entity F1 looks for, by slot."""
        with self._reading("entities") as slots:
            return {slot: list(values) for slot, values in slots.items()}

    @cached_property
    def full_table(self) -> list[Row]:
        """The whole database, where the corpus has one."""
        with self._reading("full_kb") as rows:
            return [_row(self.name, row, list(row)) for row in rows]

    @contextmanager
    def _reading(self, name: str) -> Iterator[Any]:
        path = self.path(name)
        try:
            yield json.loads(path.read_bytes())
        except OSError as error:
            raise CorpusError(f"Cannot read {path}: {error.strerror}.") from error
        except KeyError as error:
            raise CorpusError(f"{path} is not in the Q-TOD layout: {error} is missing.") from error
        except (ValueError, TypeError, AttributeError) as error:
            raise CorpusError(f"{path} is not in the Q-TOD layout: {error}.") from error


def load_corpus(folder: str | Path) -> Corpus:
    """Open a corpus folder. Its name (smd, camrest or mwoz) selects a benchmark's rules."""
    corpus = Corpus(Path(folder))
    if not any(map(corpus.has, SPLITS)):
        raise CorpusError(f"{folder} has no train.json, dev.json or test.json; `qtod data` fetches the benchmarks.")
    return corpus


def _row(corpus: str, cells: dict[str, Any], columns: list[str]) -> Row:
    hidden = SHARED_COLUMNS + (("id", "location", "type") if corpus == "camrest" else ())
    naming = next((column for column in _NAMING_COLUMNS if column in columns), None)
    ordered = sorted((column for column in columns if column not in hidden), key=lambda column: column != naming)
    texts = {column.replace("_", " "): str(cells.get(column, "")).lower() for column in ordered}
    return {column: text for column, text in texts.items() if text not in ("", "-")}


def _dialogue(corpus: str, record: dict[str, Any]) -> Dialogue:
    turns, table = record["dialogue"], record["scenario"]["kb"]
    if any((turn["turn"] == "system") != position % 2 for position, turn in enumerate(turns)):
        raise ValueError("turns must alternate, the user's first")
    items = table["items"] or []
    rows = [_row(corpus, item, table["column_names"]) for item in items]
    return Dialogue(
        corpus=corpus,
        domain=record["scenario"]["task"]["intent"].lower(),
        utterances=[turn["utterance"].lower() for turn in turns],
        # The published MultiWOZ tables give the right row away by listing it twice.
        rows=list({tuple(row.items()): row for row in rows}.values()),
        shared={column: str(item[column]).lower() for column in SHARED_COLUMNS for item in items if item.get(column)},
        # A query may sit on the user's turn or on the reply that follows it.
        queries={position | 1: turn["query"] for position, turn in enumerate(turns) if turn.get("query")},
    )
