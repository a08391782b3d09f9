"""Tables made ready to search."""

from qtod.catalog.catalog import Catalog
from qtod.catalog.sources import distinct_names, open_catalogs

__all__ = ["Catalog", "distinct_names", "open_catalogs"]
