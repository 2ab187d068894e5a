"""What `import scip_spot` offers. Heavy libraries load only when a function needs them."""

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
