import json
from pathlib import Path
import polars as pl
from qtod.tables.build import build_table
from qtod.tables.frames import sheet_of_frame
from qtod.tables.records import SpeltFloat, sheet_of_records


def split_source(source):
    return Path(source), None


def table_sources(path):
    return [str(path)]


def read_table(source, name=None, *, hide=None, naming=None):
    if isinstance(source, str | Path):
        path = Path(source)
        name = name or path.stem
        source = (
            json.loads(path.read_bytes(), parse_float=SpeltFloat)
            if path.suffix == ".json"
            else pl.read_csv(path, infer_schema=False)
        )
    sheet = sheet_of_frame(source) if isinstance(source, pl.DataFrame) else sheet_of_records(source)
    return build_table(sheet, name or "table", hide, naming)
