"""An indexed drawing set on disk."""

from scip_spot.store.reading import Indexed, Store

__all__ = ["Indexed", "Store"]
