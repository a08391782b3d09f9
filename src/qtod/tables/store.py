"""A typed table on disk, as Arrow files that open without being read."""

import json
from dataclasses import asdict
from pathlib import Path

import polars as pl

from qtod.errors import CacheError
from qtod.tables.table import Column, Kind, Table

FORMAT = 1  # raise it when the files change
MAPPED_BYTES = 2_000_000
_FRAMES = ("cells", "values", "uppers", "clocks", "originals")


def save_table(table: Table, folder: str | Path) -> None:
    """The description is written last, so a folder that has one is complete."""
    folder = Path(folder)
    frames = {part: getattr(table, part) for part in _FRAMES} | {"ids": table.ids.to_frame()}
    frames = {part: frame for part, frame in frames.items() if frame.width}
    description = {
        "format": FORMAT,
        "name": table.name,
        "naming": table.naming.header,
        "columns": [asdict(column) for column in table.columns],
        "notes": table.notes,
        "frames": list(frames),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "table.json").unlink(missing_ok=True)
        for part, frame in frames.items():
            (folder / f"{part}.arrow").unlink(missing_ok=True)  # a process that has it mapped keeps the old one
            frame.write_ipc(folder / f"{part}.arrow", compression="uncompressed")
        (folder / "table.json").write_text(json.dumps(description), encoding="utf-8")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise CacheError(f"Cannot save the table in {folder}: {error}") from error


def open_table(folder: str | Path) -> Table:
    folder = Path(folder)
    try:
        description = json.loads((folder / "table.json").read_text(encoding="utf-8"))
        if description["format"] != FORMAT:
            raise ValueError("another version of qtod saved it")
        frames = {part: read_arrow(folder / f"{part}.arrow") for part in description["frames"]}
        columns = tuple(Column(**column | {"kind": Kind(column["kind"])}) for column in description["columns"])
        naming = {column.header: column for column in columns}[description["naming"]]
        parts = {part: frames.get(part, pl.DataFrame()) for part in _FRAMES}
        ids, notes = frames["ids"].to_series(), tuple(description["notes"])
        return Table(description["name"], columns, naming, ids=ids, notes=notes, **parts)
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        raise CacheError(f"Cannot open the table saved in {folder}: {error}") from error


def read_arrow(path: Path) -> pl.DataFrame:
    """An uncompressed Arrow file. polars would copy it all into memory, so pyarrow maps any but a small one."""
    if path.stat().st_size < MAPPED_BYTES:
        return pl.read_ipc(path.read_bytes())
    import pyarrow as pa  # type: ignore[import-untyped]

    mapped = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    columns = zip(mapped.column_names, mapped.columns, strict=True)
    return pl.DataFrame(
        [pl.concat([pl.Series(name, chunk) for chunk in column.chunks], rechunk=False) for name, column in columns]
    )
