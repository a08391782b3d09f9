"""The owner's optional settings file."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from qtod.errors import SettingsError
from qtod.text import fold, label_of

SUFFIX = ".qtod.toml"


@dataclass(frozen=True)
class Settings:
    greeting: str = ""
    contact: str = ""  # said when an order or booking is declined
    naming_column: str = ""
    synonyms: Mapping[str, str] = field(default_factory=dict)  # a visitor's word, and the table's
    hidden_columns: Sequence[str] = ()
    hidden_rows: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a header, and the cells that hide a row
    public_columns: Sequence[str] = ()  # served although they look private

    @classmethod
    def beside(cls, table: Path) -> Settings:
        """The settings in `products.qtod.toml` for `products.csv`, if there is such a file."""
        path = table.parent / (table.stem + SUFFIX)
        return cls.load(path) if path.exists() else cls()

    @classmethod
    def load(cls, path: Path) -> Settings:
        try:
            entries = tomllib.loads(path.read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise SettingsError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
        known = [setting.name for setting in fields(cls)]
        for name, value in entries.items():
            if name not in known:
                raise SettingsError(f'{path}: there is no setting "{name}"; the settings are {", ".join(known)}')
            if expected := _fault(name, value):
                raise SettingsError(f'{path}: "{name}" must be {expected}')
        return cls(**entries)

    def in_table_words(self, message: str) -> str:
        """The message with each synonym, or its plural, replaced."""
        meanings = {fold(word): meaning for word, meaning in self.synonyms.items() if word.strip()}
        if not meanings:
            return message
        pattern = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({pattern})(?:e?s)?(?!\w)", lambda found: label_of(meanings[found[1]]), fold(message))


def _fault(name: str, value: object) -> str:
    def texts(items: object) -> bool:
        return isinstance(items, list) and all(isinstance(item, str) for item in items)

    if name in ("hidden_columns", "public_columns"):
        return "" if texts(value) else 'a list of headers, such as ["cost"]'
    if name == "hidden_rows":
        fits = isinstance(value, dict) and all(map(texts, value.values()))
        return "" if fits else 'a table of lists of text, such as { status = ["draft"] }'
    if name == "synonyms":
        fits = isinstance(value, dict) and texts(list(value.values()))
        return "" if fits else 'a table of text, such as { couch = "sofa" }'
    return "" if isinstance(value, str) else "text in quotes"
