"""Tables made ready to search."""

from qtod.catalog.catalog import Catalog
from qtod.catalog.sources import open_catalogs

__all__ = ["Catalog", "open_catalogs"]
