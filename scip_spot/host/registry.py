"""Finds the installed plugins, and builds those that a run chooses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, is_dataclass
from importlib.metadata import EntryPoint, entry_points
from inspect import cleandoc
from typing import Any

import pluggy

from scip_spot.errors import PluginError, UsageError
from scip_spot.host.hooks import PROJECT, Hooks
from scip_spot.host.options import Option, convert, options_of
from scip_spot.host.protocols import Pipeline
from scip_spot.settings import PRESETS, Settings

HOOKS = {"detector": "scip_spot_detectors", "descriptor": "scip_spot_descriptors", "index": "scip_spot_indexes"}
METHODS = {"detector": ("detect",), "descriptor": ("describe",), "index": ("fit", "encode", "lookup", "similarity")}


@dataclass(frozen=True)
class Plugin:
    """An installed detector, descriptor or index, and the module that offers it."""

    kind: str
    name: str
    module: str
    summary: str
    options: tuple[Option, ...]
    factory: type = field(repr=False)


@dataclass(frozen=True)
class Broken:
    """An entry point that could not be loaded."""

    name: str
    module: str
    reason: str


@dataclass(frozen=True)
class Registry:
    """Every plugin that is installed."""

    plugins: tuple[Plugin, ...]
    broken: tuple[Broken, ...]

    def of_kind(self, kind: str) -> tuple[Plugin, ...]:
        """The plugins of one kind: "detector", "descriptor" or "index"."""
        return tuple(plugin for plugin in self.plugins if plugin.kind == kind)

    def choose(self, kind: str, name: str) -> Plugin:
        """The one plugin of that kind and name."""
        offers = [plugin for plugin in self.of_kind(kind) if plugin.name == name]
        if len(offers) == 1:
            return offers[0]
        if offers:
            modules = " and ".join(plugin.module for plugin in offers)
            raise PluginError(f"the {kind} {name!r} is offered by {modules}; uninstall all but one")
        for broken in self.broken:
            if broken.name == name:
                raise PluginError(f"the plugin {name!r} failed to load ({broken.reason}); reinstall or repair it")
        names = ", ".join(plugin.name for plugin in self.of_kind(kind))
        hint = " (some plugins failed to load; `scip-spot plugins` says why)" if self.broken else ""
        raise UsageError(f"there is no {kind} {name!r}; choose from: {names}{hint}")


def load_registry() -> Registry:
    """Load each entry point on its own, so that a broken one stops only the runs that choose it."""
    plugins: list[Plugin] = []
    broken = []
    for entry in sorted(entry_points(group=PROJECT), key=lambda entry: entry.name):
        try:
            plugins += list(_offered_by(entry))
        except Exception as error:  # A stranger's module can raise anything.
            broken.append(Broken(entry.name, entry.value, " ".join(f"{type(error).__name__}: {error}".split())))
    return Registry(tuple(plugins), tuple(broken))


def build_pipeline(settings: Settings) -> Pipeline:
    """Build the chosen plugins with their options, those of the preset lying beneath those of the settings."""
    registry = load_registry()
    chosen = [registry.choose(kind, getattr(settings, kind)) for kind in HOOKS]
    known = [f"{plugin.name}.{option.name}" for plugin in chosen for option in plugin.options]
    for key in settings.options:
        if key not in known:
            raise UsageError(f"the chosen plugins have no option {key!r}; choose from: {', '.join(known)}")
    values = {**(PRESETS[settings.preset] if settings.preset else {}), **settings.options}
    return Pipeline(**{plugin.kind: _build(plugin, values) for plugin in chosen})


def _offered_by(entry: EntryPoint) -> Iterator[Plugin]:
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    manager.register(entry.load(), entry.name)
    manager.check_pending()
    for kind, hook in HOOKS.items():
        for offer in getattr(manager.hook, hook)():
            for factory in offer:
                _check_class(kind, factory)
                summary = cleandoc(factory.__doc__ or "").partition("\n")[0]
                yield Plugin(kind, factory.name, entry.value, summary, options_of(factory), factory)


def _check_class(kind: str, factory: object) -> None:
    if not (isinstance(factory, type) and is_dataclass(factory)):
        raise TypeError(f"the {kind} {factory!r} is not a dataclass type")
    missing = [name for name in ("name", *METHODS[kind]) if not hasattr(factory, name)]
    if missing:
        raise TypeError(f"the {kind} {factory.__name__} lacks {', '.join(missing)}")


def _build(plugin: Plugin, values: Mapping[str, Any]) -> Any:
    arguments = {
        option.name: convert(key, values[key], option.annotation)
        for option in plugin.options
        if (key := f"{plugin.name}.{option.name}") in values
    }
    try:
        return plugin.factory(**arguments)
    except ValueError as error:
        reason = str(error).rstrip(".")
        raise UsageError(f"the {plugin.kind} {plugin.name!r} refuses its options: {reason}") from error
    except Exception as error:
        raise PluginError(f"the {plugin.kind} {plugin.name!r} failed to start ({error!r}); choose another") from error
