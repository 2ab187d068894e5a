"""Contract checks for a plugin author's own tests. Each raises an AssertionError that says what is wrong."""

from scip_spot.testing.descriptors import check_descriptor
from scip_spot.testing.detectors import check_detector
from scip_spot.testing.figures import make_view
from scip_spot.testing.indexes import check_index

__all__ = ["check_descriptor", "check_detector", "check_index", "make_view"]
