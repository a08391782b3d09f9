"""Scores on the benchmark corpora, and the paper's studies."""
