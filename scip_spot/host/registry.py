"""Finds the plugins, and builds those that a run chooses."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from os import PathLike
from typing import Any

from scip_spot.errors import PluginError, UsageError
from scip_spot.host.agreement import agree
from scip_spot.host.blame import FAILURES, blame
from scip_spot.host.guards import GUARDS
from scip_spot.host.hooks import PROJECT
from scip_spot.host.loading import HOOKS, Broken, Plugin, digest, load_entry, load_file, revision_of
from scip_spot.host.options import convert
from scip_spot.host.pairing import check_pairing
from scip_spot.host.protocols import Pipeline
from scip_spot.settings import PRESETS, Settings, absolute_paths


@dataclass(frozen=True)
class Registry:
    """The plugins that loaded, and the entry points and files that did not."""

    plugins: tuple[Plugin, ...]
    broken: tuple[Broken, ...]

    def of_kind(self, kind: str) -> tuple[Plugin, ...]:
        """The plugins of one kind: "detector", "descriptor" or "index"."""
        return tuple(plugin for plugin in self.plugins if plugin.kind == kind)

    def choose(self, kind: str, name: str) -> Plugin:
        """The one plugin of that kind and name. Files, and entry points of that name, come before the rest."""
        offers = self._first_offers(kind, name)
        if not offers:
            for broken in self.broken:
                if broken.name == name:
                    raise PluginError(f"{failure(broken)}; reinstall or repair it")
            offers = [plugin for plugin in self.of_kind(kind) if plugin.name == name]
        if len(offers) == 1:
            return offers[0]
        if offers:
            places = " and ".join(plugin.module if plugin.entry else plugin.origin for plugin in offers)
            raise PluginError(f"the {kind} {name!r} is offered by {places}; rename or remove all but one")
        if files := [broken for broken in self.broken if broken.is_file]:
            raise PluginError(f"there is no {kind} {name!r}, and {', and '.join(map(failure, files))}; repair it")
        names = ", ".join(plugin.name for plugin in self.of_kind(kind))
        failed = ", ".join(repr(broken.name) for broken in self.broken)
        hint = f" ({failed} failed to load; `scip-spot plugins` says why)" if failed else ""
        raise UsageError(f"there is no {kind} {name!r}; choose from: {names}{hint}")

    def _first_offers(self, kind: str, name: str) -> list[Plugin]:
        return [plugin for plugin in self.of_kind(kind) if plugin.name == name and plugin.entry in (None, name)]


def failure(broken: Broken) -> str:
    """Which plugin failed to load, and why."""
    which = f"file {broken.origin}" if broken.is_file else f"{broken.name!r} of {broken.origin} {broken.version}"
    return f"the plugin {which} failed to load ({broken.reason})"


def load_registry(plugin_files: Sequence[str | PathLike[str]] = ()) -> Registry:
    """Load each entry point and file on its own, so that a broken one stops only the runs that choose it."""
    return _load(entry_points(group=PROJECT), plugin_files)


def build_pipeline(settings: Settings) -> Pipeline:
    """Build the chosen plugins with their options, those of the preset lying beneath those of the settings."""
    chosen = _choose(settings)
    known = [f"{plugin.name}.{option.name}" for plugin in chosen for option in plugin.options]
    for key in settings.options:
        if key not in known:
            raise UsageError(f"the chosen plugins have no option {key!r}; choose from: {', '.join(known)}")
    values = {**(PRESETS[settings.preset] if settings.preset else {}), **settings.options}
    pipeline = Pipeline(**{plugin.kind: _build(plugin, values) for plugin in chosen})
    agree(pipeline)
    check_pairing(pipeline, lambda: load_registry(settings.plugin_files).of_kind("index"))
    return pipeline


def _load(entries: Iterable[EntryPoint], files: Sequence[str | PathLike[str]]) -> Registry:
    loads = [*map(load_entry, sorted(entries, key=lambda entry: entry.name)), *map(load_file, absolute_paths(files))]
    return Registry(
        tuple(each for load in loads for each in load if isinstance(each, Plugin)),
        tuple(each for load in loads for each in load if isinstance(each, Broken)),
    )


def _choose(settings: Settings) -> list[Plugin]:
    """Import no more than the choice needs: other plugins then cost no time and can do no harm."""
    names, entries = {kind: getattr(settings, kind) for kind in HOOKS}, entry_points(group=PROJECT)
    registry = _load((entry for entry in entries if entry.name in names.values()), settings.plugin_files)
    if not all(registry._first_offers(kind, name) for kind, name in names.items()):
        registry = _load(entries, settings.plugin_files)
    chosen = [registry.choose(kind, name) for kind, name in names.items()]
    used = {plugin.origin for plugin in chosen}
    reasons = {broken.origin: f"it failed to load ({broken.reason})" for broken in registry.broken}
    for file in map(str, settings.plugin_files):
        if file not in used:
            reason = reasons.get(file, "choose its plugins with --detector, --descriptor or --index")
            logging.getLogger(__name__).info("The plugin file %s is not used: %s", file, reason)
    return chosen


def _build(plugin: Plugin, values: Mapping[str, Any]) -> Any:
    arguments = {
        option.name: convert(key, values[key], option.annotation)
        for option in plugin.options
        if (key := f"{plugin.name}.{option.name}") in values
    }
    try:
        built = plugin.factory(**arguments)
    except ValueError as error:
        reason = str(error).rstrip(".")
        raise UsageError(f"the {plugin.kind} {plugin.name!r} refuses its options: {reason}") from error
    except FAILURES as error:
        reason = blame(error, plugin.factory.__module__)
        raise PluginError(
            f"the {plugin.kind} {plugin.name!r} failed to start ({reason}); repair it or choose another"
        ) from error
    if revision := revision_of(plugin):
        # A stranger's repr may leave options out.
        options = [plugin.name, *(arguments.get(option.name, option.default) for option in plugin.options)]
        revision += f" {digest(repr(options).encode())}"
    return GUARDS[plugin.kind](built, plugin.origin, revision)
