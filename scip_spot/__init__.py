"""Find every occurrence of a symbol in technical drawings from one example."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scip_spot.discovery.discovering import discover
    from scip_spot.discovery.records import Discovery, Group, StrayTag
    from scip_spot.drawings.pictures import Pictures
    from scip_spot.errors import (
        DrawingError,
        OutputError,
        PluginError,
        SpotError,
        UnwrittenError,
        UsageError,
        WorkerError,
    )
    from scip_spot.evaluation.evaluating import evaluate
    from scip_spot.evaluation.figures import Evaluation
    from scip_spot.finding import find
    from scip_spot.host.registry import Registry
    from scip_spot.indexing.updating import Update, index
    from scip_spot.progress import Progress
    from scip_spot.project.project import Project
    from scip_spot.project.records import Item, Review, ReviewExample, ReviewSymbol, ReviewZone, SetAside, Sheet
    from scip_spot.ranking.ranking import rank
    from scip_spot.records import (
        Advice,
        Attempt,
        Example,
        Match,
        Overlap,
        PageResult,
        Ranked,
        Ranking,
        Result,
        SymbolResult,
        Text,
        Variant,
        Zone,
    )
    from scip_spot.reports.output import Output
    from scip_spot.reports.plugin_list import plugins
    from scip_spot.revisions.comparing import compare, compare_results
    from scip_spot.revisions.overlaying import overlay
    from scip_spot.revisions.records import Alignment, Change, Comparison, Quantity, SheetName, SheetPair
    from scip_spot.settings import Settings
    from scip_spot.symbols.legends.finding import find_legends
    from scip_spot.symbols.legends.reading import read_legend
    from scip_spot.symbols.legends.records import Legend, SkippedRow
    from scip_spot.symbols.saving import read_symbols, write_symbols
    from scip_spot.takeoff.markup_zones import read_zones

# The module of each public name.
_NAMES = {
    "discovery.discovering": "discover",
    "discovery.records": "Discovery Group StrayTag",
    "drawings.pictures": "Pictures",
    "errors": "DrawingError OutputError PluginError SpotError UnwrittenError UsageError WorkerError",
    "evaluation.evaluating": "evaluate",
    "evaluation.figures": "Evaluation",
    "finding": "find",
    "host.registry": "Registry",
    "indexing.updating": "Update index",
    "progress": "Progress",
    "project.project": "Project",
    "project.records": "Item Review ReviewExample ReviewSymbol ReviewZone SetAside Sheet",
    "ranking.ranking": "rank",
    "records": "Advice Attempt Example Match Overlap PageResult Ranked Ranking Result SymbolResult Text Variant Zone",
    "reports.output": "Output",
    "reports.plugin_list": "plugins",
    "revisions.comparing": "compare compare_results",
    "revisions.overlaying": "overlay",
    "revisions.records": "Alignment Change Comparison Quantity SheetName SheetPair",
    "settings": "Settings",
    "symbols.legends.finding": "find_legends",
    "symbols.legends.reading": "read_legend",
    "symbols.legends.records": "Legend SkippedRow",
    "symbols.saving": "read_symbols write_symbols",
    "takeoff.markup_zones": "read_zones",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line can set up numpy's threads before numpy loads."""
    if name not in _MODULES:
        raise AttributeError(f"module 'scip_spot' has no attribute {name!r}")
    return getattr(import_module(f"scip_spot.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
