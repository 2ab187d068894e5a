"""Plugins load by entry point, take their options, and fail alone."""

import json
import re
import sys
from pathlib import Path
from typing import Literal

import pytest

from scip_spot.cli.main import main
from scip_spot.errors import PluginError, UsageError
from scip_spot.host.options import convert
from scip_spot.host.registry import build_pipeline, load_registry
from scip_spot.settings import Settings
from scip_spot.spotting.describe import vocabulary
from scip_spot.store.edition import spell_out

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
        return info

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
        ("import sys\nsys.exit(3)", "SystemExit: 3, at .*spot_corners.py:2"),
        ("x = 1\ndef (", "SyntaxError: .*, at .*spot_corners.py:2"),
        (DOCUMENTED.replace("@hookimpl", ""), "no function marked @hookimpl"),
        (DOCUMENTED.replace("def scip_spot_detectors", "def scip_spot_detector"), "unknown hook"),
        (DOCUMENTED.replace("def detect", "def find"), "lacks detect"),
        (DOCUMENTED.replace("return [Corners]", "return [Corners()]"), "not a dataclass type"),
        (DOCUMENTED.replace("quality: float = 0.05", "quality: float"), "has no default"),
    ],
    ids=["import", "exit", "syntax", "unmarked", "hook", "method", "instance", "default"],
)
def test_a_broken_plugin_stops_only_runs_that_choose_it(install, capsys, source, reason):
    install("corners", source)
    assert build_pipeline(Settings()).detector.name == "dog"
    with pytest.raises(PluginError, match=reason):
        build_pipeline(Settings(detector="corners"))
    assert main(["plugins"]) == 0
    assert re.search(f"'corners' of spot_corners 1 .*{reason}", capsys.readouterr().err)


def test_a_run_imports_only_the_plugins_that_it_chooses(install):
    install("corners", DOCUMENTED)
    build_pipeline(Settings())
    assert "spot_corners" not in sys.modules


def test_an_entry_point_need_not_be_named_after_its_plugin(install):
    install("bundle", DOCUMENTED)
    install("broken", "raise SystemExit")
    assert build_pipeline(Settings(detector="corners")).detector.quality == 0.05


def test_a_stranger_cannot_take_a_bundled_name(install):
    install("bundle", DOCUMENTED.replace('"corners"', '"dog"'))
    assert build_pipeline(Settings()).detector.add_points
    assert load_registry().choose("detector", "dog").origin == "scip-spot"


def test_a_file_and_a_package_with_one_name_are_refused(install, tmp_path):
    install("corners", DOCUMENTED)
    (tmp_path / "mine.py").write_text(DOCUMENTED)
    with pytest.raises(PluginError, match=r"spot_corners and .*mine\.py"):
        build_pipeline(Settings(detector="corners", plugin_files=[tmp_path / "mine.py"]))


def test_the_listing_gives_origin_version_and_options(install, tmp_path, capsys):
    install("corners", DOCUMENTED)
    assert main(["plugins", "--json", str(tmp_path / "out.json")]) == 0
    assert re.search(r"detector +corners +spot_corners +1 +quality=0.05", capsys.readouterr().out)
    (listed,) = [
        each for each in json.loads((tmp_path / "out.json").read_text())["detector"] if each["name"] == "corners"
    ]
    assert (listed["origin"], listed["version"], listed["options"]) == ("spot_corners", "1", {"quality": 0.05})


def test_an_upgrade_or_an_edit_of_a_package_retires_its_vocabulary_and_store(install):
    def keys():
        sys.modules.pop("spot_corners", None)
        pipeline = build_pipeline(Settings(detector="corners"))
        return {vocabulary.file_name(pipeline), spell_out(pipeline)}

    info = install("corners", DOCUMENTED)
    first = keys()
    assert keys() == first
    (info / "METADATA").write_text("Name: spot_corners\nVersion: 2\n")
    upgraded = keys()
    (info.parent / "spot_corners.py").write_text(DOCUMENTED.replace("(0, 0), 3", "(0, 0), 2.5"))
    assert len(first | upgraded | keys()) == 6


def test_the_default_plugins_have_a_shipped_vocabulary():
    assert (vocabulary.SHIPPED / vocabulary.file_name(build_pipeline(Settings()))).exists()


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
