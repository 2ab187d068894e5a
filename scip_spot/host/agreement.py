"""A cluster's workers must run the same plugin code as their client, or their pages would be mixed with its own."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from scip_spot.errors import PluginError
from scip_spot.host.guards import revision_note
from scip_spot.host.protocols import Pipeline

Revisions = Mapping[str, str]  # by kind of plugin

_built: ContextVar[Revisions | None] = ContextVar("built", default=None)
_demanded: ContextVar[Revisions | None] = ContextVar("demanded", default=None)


def agree(pipeline: Pipeline) -> None:
    """Note a pipeline that was just built, and refuse it if it is not the one demanded."""
    revisions = {kind: revision_note(plugin) for kind, plugin in vars(pipeline).items()}
    _built.set(revisions)
    for kind, demanded in (_demanded.get() or {}).items():
        if revisions[kind] != demanded:
            raise PluginError(
                f"a worker has the {kind} {getattr(pipeline, kind).name!r}{revisions[kind]}, but this run has it"
                f"{demanded or ' bundled'}; give every worker the same code, restart them and run again"
            )


def last_built() -> Revisions | None:
    """The revisions of the pipeline that this thread built last."""
    return _built.get()


@contextmanager
def demanding(revisions: Revisions | None) -> Iterator[None]:
    """Any pipeline built within the block must have these revisions."""
    token = _demanded.set(revisions)
    try:
        yield
    finally:
        _demanded.reset(token)
