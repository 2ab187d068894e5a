"""What `import scip_spot` offers. Modules and heavy libraries load only when they are needed."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scip_spot.api.comparisons.comparing import compare, compare_results
    from scip_spot.api.evaluating import evaluate
    from scip_spot.api.finding import find
    from scip_spot.api.indexing import Update, index
    from scip_spot.api.legends import read_legend
    from scip_spot.api.listing import plugins
    from scip_spot.api.output import Output
    from scip_spot.api.pictures import Pictures
    from scip_spot.api.progress import Progress
    from scip_spot.api.projects.project import Project
    from scip_spot.api.ranking import rank
    from scip_spot.api.symbols import read_symbols, write_symbols
    from scip_spot.api.zones import read_zones

__all__ = [
    "Output",
    "Pictures",
    "Progress",
    "Project",
    "Update",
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
_HOMES = {
    "comparisons.comparing": ["compare", "compare_results"],
    "evaluating": ["evaluate"],
    "finding": ["find"],
    "indexing": ["Update", "index"],
    "legends": ["read_legend"],
    "listing": ["plugins"],
    "output": ["Output"],
    "pictures": ["Pictures"],
    "progress": ["Progress"],
    "projects.project": ["Project"],
    "ranking": ["rank"],
    "symbols": ["read_symbols", "write_symbols"],
    "zones": ["read_zones"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
