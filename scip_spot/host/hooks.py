"""Hooks announce plugin classes; users then choose among them by name."""

from collections.abc import Iterable
from typing import Protocol

import pluggy

from scip_spot.host.protocols import Descriptor, Detector, Index

PROJECT = "scip_spot"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


class Hooks(Protocol):
    """A plugin module implements any of these, marked with `hookimpl`."""

    @hookspec
    def scip_spot_detectors(self) -> Iterable[type[Detector]]:
        """Return the detector classes that the module offers."""

    @hookspec
    def scip_spot_descriptors(self) -> Iterable[type[Descriptor]]:
        """Return the descriptor classes that the module offers."""

    @hookspec
    def scip_spot_indexes(self) -> Iterable[type[Index]]:
        """Return the index classes that the module offers."""
