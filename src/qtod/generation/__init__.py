"""The language model: prompts in, text out."""

from qtod.generation.engine import Candidate, Engine
from qtod.generation.models import export_model, is_converted, load_engine

__all__ = ["Candidate", "Engine", "export_model", "is_converted", "load_engine"]
