"""The benchmark corpora: fetching them, reading them, and turning them into training examples."""

from qtod.corpora.corpus import Corpus, Dialogue, load_corpus
from qtod.corpora.examples import training_examples

__all__ = ["Corpus", "Dialogue", "load_corpus", "training_examples"]
