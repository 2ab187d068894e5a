"""Refuses plugins that cannot work together, by what they declare of themselves."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import Any

from scip_spot.errors import UsageError
from scip_spot.host.loading import Plugin
from scip_spot.host.protocols import Pipeline
from scip_spot.settings import PRESETS, Settings


def check_pairing(pipeline: Pipeline, list_indexes: Callable[[], Iterable[Plugin]]) -> None:
    """Raise a UsageError that names a pairing which works, unless this one does."""
    if not pipeline.by_windows:
        return
    cause = f"the descriptor {pipeline.descriptor.name!r} describes whole windows"
    has_index = getattr(pipeline.index, "takes_whole_windows", False)
    remedies = [] if has_index else [_choose_index(list_indexes())]
    if flag := _detector_choice(pipeline.detector):
        remedy = " and ".join([f"leave out {flag}", *remedies])
        raise UsageError(f"{cause}, so the detector {pipeline.detector.name!r} would not be used; {remedy}")
    if not has_index:
        raise UsageError(f"{cause}, which the index {pipeline.index.name!r} cannot compare; {remedies[0]}")


def _detector_choice(detector: Any) -> str | None:
    """The flag that chose this detector or changed one of its options, if any did. A preset's values are no choice."""
    if detector.name != Settings.detector:
        return "--detector"
    for option in fields(detector):
        key = f"{detector.name}.{option.name}"
        unchosen = [option.default, *(preset[key] for preset in PRESETS.values() if key in preset)]
        if getattr(detector, option.name) not in unchosen:
            return f"--set {key}"
    return None


def _choose_index(indexes: Iterable[Plugin]) -> str:
    flags = [f"--index {index.name}" for index in indexes if getattr(index.factory, "takes_whole_windows", False)]
    return f"give {' or '.join(flags)}" if flags else "choose another descriptor, since no installed index can"
