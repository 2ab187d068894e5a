"""Listing the installed plugins."""

from os import PathLike
from pathlib import Path
from typing import Any

from scip_spot.host.registry import HOOKS, Plugin, Registry, load_registry
from scip_spot.reports.json import FORMAT, write_json


def plugins(*, json: str | PathLike[str] | None = None) -> Registry:
    """Return the installed plugins and the entry points that failed to load. `json` is a file to list them in."""
    registry = load_registry()
    if json is not None:
        kinds = {kind: [_entry(plugin) for plugin in registry.of_kind(kind)] for kind in HOOKS}
        write_json({"format": FORMAT, **kinds, "broken": [vars(broken) for broken in registry.broken]}, Path(json))
    return registry


def _entry(plugin: Plugin) -> dict[str, Any]:
    options = {
        option.name: option.default if isinstance(option.default, int | float | str | None) else repr(option.default)
        for option in plugin.options
    }
    return {"name": plugin.name, "module": plugin.module, "summary": plugin.summary, "options": options}
