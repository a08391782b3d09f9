"""A study's Entity F1 with its intervals, beside the paper's."""

from pathlib import Path

from matplotlib.figure import Figure

from qtod.evaluation.studies.result import Result

_SERIES_GAP = 0.08


def plot(result: Result, path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    conditions = list(dict.fromkeys(point.condition for point in result.points))
    names = list(dict.fromkeys(point.series for point in result.points))
    is_a_scale = all(condition.removesuffix("%").isdigit() for condition in conditions)
    for number, name in enumerate(names):
        points = [point for point in result.points if point.series == name]
        places = [conditions.index(it.condition) + _SERIES_GAP * (number - (len(names) - 1) / 2) for it in points]
        colour = f"C{number}"
        axes.plot(places, [it.scores.entity_f1 for it in points], "o-" if is_a_scale else "o", color=colour, label=name)
        lows, highs = zip(*(point.scores.entity_f1_interval for point in points), strict=True)
        axes.vlines(places, lows, highs, color=colour, alpha=0.5)
    if quoted := {(conditions.index(it.condition), it.paper.entity_f1) for it in result.points if it.paper}:
        axes.plot(*zip(*quoted, strict=True), "kx", label="the paper (T5-Large)")
    axes.set_xticks(range(len(conditions)), [condition.replace(" ", "\n") for condition in conditions])
    axes.set(title=result.title, xlabel=result.axis, ylabel="Entity F1 (%)", xlim=(-0.5, len(conditions) - 0.5))
    axes.grid(axis="y", alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=150)
