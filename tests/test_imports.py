"""Imports point one way."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A part may import only itself and the parts after it.
ORDER = [
    *["cli", "review", "__init__", "testing", "evaluation", "finding", "project", "revisions", "ranking", "indexing"],
    "discovery",
    *["run", "symbols", "store", "reports", "takeoff", "spotting", "drawings", "plugin", "host"],
    *["kernels", "lanes", "progress", "sqlite", "paths", "settings", "records", "errors"],
]
STAGES = [
    *["spotter", "stand_ins", "page_search", "small_copies", "resizing", "gathering", "explain"],
    *["decide", "score", "verify", "propose", "describe", "prepare"],
    *["observations", "geometry", "threads", "__init__"],
]
HOST = sorted(path.relative_to(ROOT) for path in (ROOT / "scip_spot").rglob("*.py"))
PLUGINS = sorted(path.relative_to(ROOT) for path in (ROOT / "plugins/scip_spot_plugins").rglob("*.py"))


def imports(path):
    """The dotted names that a file imports, at any depth of nesting, each as a list."""
    package = ".".join(path.parent.parts).removeprefix("plugins.")
    for node in ast.walk(ast.parse((ROOT / path).read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ([*module.split("."), alias.name] for alias in node.names)


def host_parts(path):
    return {name[1] if name[1:] else "__init__" for name in imports(path) if name[0] == "scip_spot"}


@pytest.mark.parametrize("path", HOST, ids=str)
def test_the_host_imports_only_downwards_and_never_a_plugin(path):
    part = Path(path.parts[1]).stem
    assert host_parts(path) <= set(ORDER[ORDER.index(part) :])
    assert "scip_spot_plugins" not in {name[0] for name in imports(path)}


@pytest.mark.parametrize("path", [path for path in HOST if path.parts[1] == "spotting"], ids=str)
def test_a_stage_imports_no_later_one_and_knows_no_legend(path):
    stages = {name[2] for name in imports(path) if name[:2] == ["scip_spot", "spotting"]}
    assert stages <= set(STAGES[STAGES.index(Path(path.parts[2]).stem) :])
    assert "legend" not in (ROOT / path).read_text(encoding="utf-8").lower()


@pytest.mark.parametrize("path", PLUGINS, ids=str)
def test_bundled_plugins_use_only_the_public_plugin_api(path):
    assert host_parts(path) <= {"plugin", "lanes", "kernels"}


@pytest.mark.parametrize("module", ["scip_spot", "scip_spot.cli.main"])
def test_importing_loads_no_heavy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"cv2", "numba", "pymupdf", "PIL", "scipy", "shapely", "sklearn"} & set(loaded)
