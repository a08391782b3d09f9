"""One thing for the model to learn."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Example:
    prompt: str
    target: str
    source: str = ""
    """Where it came from, such as a corpus. Dev loss is reported for each source."""
