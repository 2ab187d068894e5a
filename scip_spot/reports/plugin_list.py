"""Listing the plugins."""

import os
from collections.abc import Sequence
from os import PathLike
from typing import Any

from scip_spot.host.loading import HOOKS, Plugin
from scip_spot.host.registry import Registry, load_registry
from scip_spot.reports.atomic import Staging, writing
from scip_spot.reports.json import FORMAT, write_json


def plugins(*, json: str | PathLike[str] | None = None, plugin_files: Sequence[str | PathLike[str]] = ()) -> Registry:
    """Return the installed plugins, those of `plugin_files`, and what failed to load. `json` is a file for the list."""
    registry = load_registry(plugin_files)
    if json is not None:
        kinds = {kind: [_entry(plugin) for plugin in registry.of_kind(kind)] for kind in HOOKS}
        with Staging() as staging, writing(os.fspath(json)):
            write_json({"format": FORMAT, **kinds, "broken": list(map(vars, registry.broken))}, staging.stage(json))
    return registry


def _entry(plugin: Plugin) -> dict[str, Any]:
    options = {
        option.name: option.default if isinstance(option.default, int | float | str | None) else repr(option.default)
        for option in plugin.options
    }
    return {key: getattr(plugin, key) for key in ("name", "module", "origin", "version", "summary")} | {
        "options": options
    }
