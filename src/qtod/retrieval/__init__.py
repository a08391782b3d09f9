"""Finding rows: one protocol, and one module for each back end."""
