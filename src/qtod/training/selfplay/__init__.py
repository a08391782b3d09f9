"""Conversations about any table, by a simulated visitor whose every message has a known query."""

from qtod.training.selfplay.sampling import sampled
from qtod.training.selfplay.visitor import conversations

__all__ = ["conversations", "sampled"]
