"""One file for each resource or protocol."""
