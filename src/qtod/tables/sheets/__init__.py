"""Strings under headers, from a grid, a frame or Python values, before any typing."""
