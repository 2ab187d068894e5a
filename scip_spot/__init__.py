"""Find every occurrence of a symbol in technical drawings from one example."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scip_spot.api import (
        Output,
        Pictures,
        Progress,
        Project,
        Update,
        compare,
        compare_results,
        evaluate,
        find,
        index,
        plugins,
        rank,
        read_legend,
        read_symbols,
        read_zones,
        write_symbols,
    )
    from scip_spot.errors import DrawingError, OutputError, PluginError, SpotError, UsageError, WorkerError
    from scip_spot.evaluation.figures import Evaluation
    from scip_spot.host.registry import Registry
    from scip_spot.legends.records import Legend, SkippedRow
    from scip_spot.project.records import Item, Review, ReviewExample, ReviewSymbol, ReviewZone, SetAside, Sheet
    from scip_spot.records import (
        Advice,
        Attempt,
        Example,
        Match,
        PageResult,
        Ranked,
        Ranking,
        Result,
        SymbolResult,
        Text,
        Zone,
    )
    from scip_spot.revisions.records import Alignment, Change, Comparison, Quantity, SheetName, SheetPair
    from scip_spot.settings import Settings

__all__ = [
    "Advice",
    "Alignment",
    "Attempt",
    "Change",
    "Comparison",
    "DrawingError",
    "Evaluation",
    "Example",
    "Item",
    "Legend",
    "Match",
    "Output",
    "OutputError",
    "PageResult",
    "Pictures",
    "PluginError",
    "Progress",
    "Project",
    "Quantity",
    "Ranked",
    "Ranking",
    "Registry",
    "Result",
    "Review",
    "ReviewExample",
    "ReviewSymbol",
    "ReviewZone",
    "SetAside",
    "Settings",
    "Sheet",
    "SheetName",
    "SheetPair",
    "SkippedRow",
    "SpotError",
    "SymbolResult",
    "Text",
    "Update",
    "UsageError",
    "WorkerError",
    "Zone",
    "compare",
    "compare_results",
    "evaluate",
    "find",
    "index",
    "plugins",
    "rank",
    "read_legend",
    "read_symbols",
    "read_zones",
    "write_symbols",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line can set up numpy's threads before numpy loads."""
    if name not in __all__:
        raise AttributeError(f"module 'scip_spot' has no attribute {name!r}")
    homes = (
        "errors",
        "settings",
        "records",
        "project.records",
        "revisions.records",
        "legends.records",
        "evaluation.figures",
        "host.registry",
        "api",
    )
    modules = (import_module(f"scip_spot.{home}") for home in homes)
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
