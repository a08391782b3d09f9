"""What a study found, as JSON and as a Markdown table."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from qtod.errors import SettingsError
from qtod.evaluation.metrics import Scores
from qtod.evaluation.studies.paper import Quoted


@dataclass(frozen=True)
class Point:
    series: str
    condition: str
    scores: Scores
    signature: str
    paper: Quoted | None = None


@dataclass(frozen=True)
class Result:
    title: str
    axis: str
    """What the conditions are."""
    points: list[Point]
    notes: list[str] = field(default_factory=list)
    quoted: dict[str, dict[str, Quoted]] = field(default_factory=dict)
    """The paper's figures for systems that are not rerun, by system and condition."""
    transcript: str = ""

    def write(self, json_path: Path, markdown_path: Path) -> None:
        try:
            json_path.write_text(json.dumps(asdict(self), indent=1) + "\n", encoding="utf-8")
            markdown_path.write_text(self.markdown(), encoding="utf-8")
        except OSError as error:
            raise SettingsError(f"Cannot write {error.filename}: {error.strerror}.") from error

    def markdown(self) -> str:
        header = ["System", self.axis, "Entity F1", "95% interval", "BLEU", "Recall", "Unsupported", "Turns"]
        measured = _table([*header, "Paper's F1 / BLEU"], [_cells(point) for point in self.points])
        parts = [f"# {self.title}", measured, *self.notes]
        signature = next(point.signature for point in self.points if point.signature)
        parts.append(f"The first run's signature is `{signature}`. The JSON file has each run's.")
        if self.quoted:
            conditions = list(next(iter(self.quoted.values())))
            rows = [[system, *map(_quoted, figures.values())] for system, figures in self.quoted.items()]
            parts += ["Entity F1 / BLEU quoted from the paper:", _table(["System", *conditions], rows)]
        return "\n\n".join(filter(None, [*parts, self.transcript])) + "\n"


def _cells(point: Point) -> list[str]:
    scores = point.scores
    return [
        point.series,
        point.condition,
        _figure(scores.entity_f1),
        " to ".join(map(_figure, scores.entity_f1_interval)),
        *map(_figure, (scores.bleu, scores.recall, scores.unsupported)),
        str(scores.turns),
        _quoted(point.paper) if point.paper else "",
    ]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"


def _quoted(figures: Quoted) -> str:
    return " / ".join(filter(None, map(_figure, figures)))


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])
