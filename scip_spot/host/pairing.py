"""Refuses plugins that cannot work together, by what they declare of themselves."""

from scip_spot.errors import UsageError
from scip_spot.host.protocols import Pipeline
from scip_spot.settings import Settings


def check_pairing(pipeline: Pipeline) -> None:
    """Raise a UsageError that names a pairing which works, unless this one does."""
    if not pipeline.by_windows:
        return
    cause = f"the descriptor {pipeline.descriptor.name!r} describes whole windows"
    has_index = getattr(pipeline.index, "takes_whole_windows", False)
    remedies = [] if has_index else [_choose_index()]
    if pipeline.detector.name != Settings.detector:
        remedy = " and ".join(["leave out --detector", *remedies])
        raise UsageError(f"{cause}, so the detector {pipeline.detector.name!r} would not be used; {remedy}")
    if not has_index:
        raise UsageError(f"{cause}, which the index {pipeline.index.name!r} cannot compare; {remedies[0]}")


def _choose_index() -> str:
    from scip_spot.host.registry import load_registry  # which imports this module

    indexes = load_registry().of_kind("index")
    flags = [f"--index {index.name}" for index in indexes if getattr(index.factory, "takes_whole_windows", False)]
    return f"give {' or '.join(flags)}" if flags else "choose another descriptor, since no installed index can"
