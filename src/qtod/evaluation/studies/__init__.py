"""The paper's studies. Each is a function from a `Lab` to a `Result`."""

from collections.abc import Callable
from pathlib import Path

from qtod.errors import SettingsError
from qtod.evaluation.retrievers import needing_extra
from qtod.evaluation.studies import fixed_model, retrained
from qtod.evaluation.studies.lab import Lab
from qtod.evaluation.studies.result import Result

STUDIES: dict[str, Callable[[Lab], Result]] = {
    "main": fixed_model.main_table,
    "domains": fixed_model.domains,
    "growth": fixed_model.growth,
    "full-tables": fixed_model.full_tables,
    "retrievers": fixed_model.retrievers,
    "top-n": fixed_model.top_n,
    "cases": fixed_model.cases,
    "no-query": retrained.no_query,
    "cross-domain": retrained.cross_domain,
    "few-shot": retrained.few_shot,
}


def run_study(name: str, lab: Lab) -> Path:
    """Write NAME.json, NAME.md and NAME.png to the lab's folder, and return the path of the second."""
    if name not in STUDIES:
        raise SettingsError(f"There is no study {name!r}; choose from {', '.join(STUDIES)}.")
    with needing_extra("research", "A study"):  # before hours are spent on it
        from qtod.evaluation.studies.plot import plot
    result = STUDIES[name](lab)
    result.write(lab.out / f"{name}.json", lab.out / f"{name}.md")
    plot(result, lab.out / f"{name}.png")
    return lab.out / f"{name}.md"
