"""Find every occurrence of a symbol in technical drawings from one example."""

from scip_spot.api import Output, Progress, Update, find, index, plugins, rank
from scip_spot.errors import DrawingError, OutputError, PluginError, SpotError, UsageError, WorkerError
from scip_spot.host.registry import Registry
from scip_spot.records import Advice, Attempt, Example, Match, PageResult, Ranked, Ranking, Result, SymbolResult
from scip_spot.settings import Settings

__all__ = [
    "Advice",
    "Attempt",
    "DrawingError",
    "Example",
    "Match",
    "Output",
    "OutputError",
    "PageResult",
    "PluginError",
    "Progress",
    "Ranked",
    "Ranking",
    "Registry",
    "Result",
    "Settings",
    "SpotError",
    "SymbolResult",
    "Update",
    "UsageError",
    "WorkerError",
    "find",
    "index",
    "plugins",
    "rank",
]
