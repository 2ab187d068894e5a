"""The public plugin API: all that a plugin imports from the host."""

from scip_spot.host.hooks import hookimpl
from scip_spot.host.protocols import Descriptor, Detector, Floats, Index, Lookup, Model, Pairs, View

__all__ = ["Descriptor", "Detector", "Floats", "Index", "Lookup", "Model", "Pairs", "View", "hookimpl"]
