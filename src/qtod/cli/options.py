"""Arguments and options that several verbs share."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

_FORMATS = "CSV, TSV, Excel, JSON, JSON lines, Parquet or SQLite; FILE#NAME picks one sheet or table."

TableArgument = Annotated[str, typer.Argument(metavar="TABLE", help=_FORMATS)]
TablesArgument = Annotated[list[str], typer.Argument(metavar="TABLE...", help=_FORMATS)]
TablesOrExampleArgument = Annotated[
    list[str] | None, typer.Argument(metavar="[TABLE]...", help=f"{_FORMATS} Default: an example table of bikes.")
]
ModelOption = Annotated[
    str | None, typer.Option("--model", envvar="QTOD_MODEL", help="A shipped name, a folder or a Hugging Face id.")
]
RetrieverOption = Annotated[
    str | None,
    typer.Option("--retriever", help='"embedded" (the default), or the URLs of OpenSearch nodes, parted by commas.'),
]
SettingsOption = Annotated[
    Path | None, typer.Option("--settings", help="A settings file. Default: NAME.qtod.toml beside the table.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]

# For the verbs that score a corpus.
Split = Literal["train", "dev", "test"]
LimitOption = Annotated[int | None, typer.Option(min=1, help="Score only the first N dialogues of a corpus.")]
CorpusRetrieverOption = Annotated[
    str, typer.Option(help="overlap, table, bm25, dense, rerank, oracle, or a fine-tuned cross-encoder's folder.")
]
DecodingOption = Annotated[
    Literal["greedy", "beam", "mbr"],
    typer.Option(help="For replies: greedy, a beam of 4, or the minimum-Bayes-risk choice from a beam of 8."),
]


def utf8(argument: str) -> str:
    """Python decodes arguments by the locale, and leaves surrogates where that fails."""
    return os.fsencode(argument).decode(errors="replace")
