"""Folders that are costly to build, such as models and indexes, kept between runs."""

from qtod.cache.folder import DISK_FAULTS, root
from qtod.cache.hashes import content_key
from qtod.cache.store import Entry, build_once, clear, discard, entries

__all__ = ["DISK_FAULTS", "Entry", "build_once", "clear", "content_key", "discard", "entries", "root"]
