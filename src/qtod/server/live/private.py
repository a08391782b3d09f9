"""Columns that an owner is unlikely to want visitors to see."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from qtod.catalog import Catalog
from qtod.settings import Settings
from qtod.text import label_of, tokens

_INSIDERS = "internal|private|admin|staff|hidden"
_PRIVATE = re.compile(
    r"\b(cost|cogs|margin|markup|mark up|profit|wholesale|commission|password|passwd|pwd|passcode|secret|ssn|iban"
    r"|confidential|social security|(card|account|passport) (number|no)|(api|access|auth|private) (key|token)"
    r"|(supplier|purchase|buy|buying|vendor|trade) price)s?\b"
    # "Internal storage" and "private pool" are features, so these words count only alone or before such a noun.
    rf"|^({_INSIDERS}|token|pin)$|\b({_INSIDERS})\b.*\b(note|comment|memo|remark|info|use|only|id|ref|code|price)s?\b"
    rf"|\b(note|comment|memo|remark)s? ({_INSIDERS})\b"
)
_PAID_BY_THE_VISITOR = re.compile(r"\b(shipping|delivery|postage) costs?\b")


def private_headers(headers: Iterable[str], settings: Settings) -> list[str]:
    """The headers that look private and that the owner has listed neither as public nor as hidden."""
    decided = {label_of(header) for header in (*settings.public_columns, *settings.hidden_columns)}
    return [header for header in headers if label_of(header) not in decided and looks_private(header)]


def looks_private(header: str) -> bool:
    return bool(_PRIVATE.search(_PAID_BY_THE_VISITOR.sub("", " ".join(tokens(label_of(header))))))


def columns_notice(catalog: Catalog, private: list[str], settings_path: Path) -> list[str]:
    """Who can see what, for the owner."""
    table = catalog.table
    lines = [f"{table.name}: {len(table):,} rows. Public columns: {', '.join(table.cells.columns)}."]
    if private:
        lines.append(f"  Hidden because they look private: {', '.join(private)}.")
        costs = [header for header in private if "cost" in label_of(header)]
        if costs and not any(column.money for column in table.columns):
            lines.append(f'  No price is public: until you list "{costs[0]}", nobody can ask what things cost.')
        listed = json.dumps([*catalog.settings.public_columns, (costs or private)[0]], ensure_ascii=False)
        lines.append(f"  To show one, put this line at the top of {settings_path}: public_columns = {listed}")
    return lines
