"""Plugins load by entry point, take their options, and fail alone."""

import json
import re
import sys
from pathlib import Path
from typing import Literal

import pytest

import scip_spot
from scip_spot.cli.main import main
from scip_spot.errors import PluginError, UsageError
from scip_spot.host.options import convert
from scip_spot.host.registry import build_pipeline, load_registry
from scip_spot.settings import Settings

ROOT = Path(__file__).parent.parent
DOCUMENTED = re.search(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a module with one entry point, as pip would."""
    modules = []

    def install(name, source):
        module = f"spot_{name}"
        modules.append(module)
        info = tmp_path / module / f"{module}-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[scip_spot]\n{name} = {module}\n")
        (info.parent / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(info.parent)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


def test_the_bundled_plugins_are_the_default():
    pipeline = build_pipeline(Settings())
    assert (pipeline.detector.name, pipeline.descriptor.name, pipeline.index.name) == ("dog", "scip", "tfidf")


def test_the_preset_lies_beneath_the_users_options():
    pipeline = build_pipeline(Settings(preset="paper", options={"scip.rings": "4"}))
    assert pipeline.detector.add_points is False
    assert (pipeline.descriptor.rings, pipeline.descriptor.power, pipeline.index.words) == (4, 1.0, 200)


def test_the_preset_allows_another_plugin(install):
    install("corners", DOCUMENTED)
    pipeline = build_pipeline(Settings(preset="paper", detector="corners"))
    assert (pipeline.detector.name, pipeline.descriptor.rings) == ("corners", 5)


def test_the_documented_plugin_finds_symbols(install):
    install("corners", DOCUMENTED)
    truth = json.loads((ROOT / "examples/truth.json").read_text())["documents"][0]["instances"]
    placed = sum(instance["label"] == "Smoke detector" and instance["page"] == 1 for instance in truth)
    result = scip_spot.find(
        ROOT / "examples/office.pdf",
        [scip_spot.Example("smoke", ROOT / "examples/symbols/smoke.png")],
        pages=[1],
        settings=Settings(detector="corners", options={"corners.quality": "0.1"}, sizes=(1, 1)),
    )
    assert result.counts() == {"smoke": placed}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(detector="cat"), "no detector 'cat'; choose from: .*dog"),
        (Settings(index="dog"), "no index 'dog'; choose from: .*tfidf"),
        (Settings(options={"scip.ring": 5}), "no option 'scip.ring'; choose from: .*scip.rings"),
        (Settings(options={"rings": 5}), "no option 'rings'"),
        (Settings(options={"scip.rings": "many"}), "scip.rings cannot be 'many'; give a whole number"),
        (Settings(options={"scip.rings": "0"}), "'scip' refuses its options"),
    ],
)
def test_a_wrong_choice_names_the_right_ones(settings, message):
    with pytest.raises(UsageError, match=message):
        build_pipeline(settings)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import a_missing_library", "a_missing_library"),
        (DOCUMENTED.replace("def scip_spot_detectors", "def scip_spot_detector"), "unknown hook"),
        (DOCUMENTED.replace("def detect", "def find"), "lacks detect"),
        (DOCUMENTED.replace("return [Corners]", "return [Corners()]"), "not a dataclass type"),
        (DOCUMENTED.replace("quality: float = 0.05", "quality: float"), "has no default"),
    ],
    ids=["import", "hook", "method", "instance", "default"],
)
def test_a_broken_plugin_stops_only_runs_that_choose_it(install, capsys, source, reason):
    install("corners", source)
    assert build_pipeline(Settings()).detector.name == "dog"
    with pytest.raises(PluginError, match=reason):
        build_pipeline(Settings(detector="corners"))
    assert main(["plugins"]) == 0
    assert reason in capsys.readouterr().err


def test_a_name_offered_twice_is_never_chosen_by_luck(install):
    install("first", DOCUMENTED)
    install("second", DOCUMENTED)
    with pytest.raises(PluginError, match="spot_first and spot_second"):
        load_registry().choose("detector", "corners")


@pytest.mark.parametrize(
    ("value", "annotation", "expected"),
    [
        ("False", bool, False),
        ("yes", bool, True),
        ("5", int, 5),
        (1, float, 1.0),
        ("5", str, "5"),
        ("none", float | None, None),
        ("2", str | int, 2),
        ("8", Literal[4, 8], 8),
        ((1, 2), tuple[int, int], (1, 2)),
    ],
)
def test_options_take_the_type_of_their_field(value, annotation, expected):
    converted = convert("a.b", value, annotation)
    assert (converted, type(converted)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("value", "annotation"),
    [("maybe", bool), (2.5, int), ("nan", float), (5, str), ("6", Literal[4, 8]), ("1,2", tuple[int, int])],
)
def test_options_of_another_type_are_refused(value, annotation):
    with pytest.raises(UsageError, match=r"a\.b cannot be"):
        convert("a.b", value, annotation)
