"""The example set: what `make example` finds in it, and that its script still draws it."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest

from scip_spot.cli.main import main

EXAMPLES = Path(__file__).parent.parent / "examples"
TRUTH = json.loads((EXAMPLES / "truth.json").read_text())
PLACED = [instance for instance in TRUTH["documents"][0]["instances"] if not instance.get("ignore")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The matches and the annotated PDF of the example's search."""
    folder = tmp_path_factory.mktemp("example")
    outputs = ["-o", str(folder / "out.pdf"), "--json", str(folder / "out.json")]
    assert main(["find", str(EXAMPLES / "office.pdf"), "--symbols", str(EXAMPLES / "symbols"), *outputs]) == 0
    return json.loads((folder / "out.json").read_text())["matches"], folder / "out.pdf"


def share_found(instances, matches):
    """The share of the instances that a counted match of the same name lies on."""

    def lies_on(match, instance):
        same = (match["status"], match["symbol"], match["page"]) == ("match", instance["label"], instance["page"])
        box = instance["box"]
        return same and math.dist(match["box"], box) < 0.5 * math.dist(box[:2], box[2:])

    return sum(any(lies_on(match, instance) for match in matches) for instance in instances) / len(instances)


@pytest.mark.parametrize("name", TRUTH["symbols"])
def test_each_symbol_is_counted(run, name):
    placed = [instance for instance in PLACED if instance["label"] == name]
    counted = [match for match in run[0] if (match["symbol"], match["status"]) == (name, "match")]
    recall = share_found(placed, counted)
    assert recall >= 0.9
    assert recall * len(placed) >= 0.95 * len(counted)


def test_every_hidden_symbol_is_at_least_shown(run):
    shown = [match | {"status": "match"} for match in run[0]]
    assert share_found([instance for instance in PLACED if instance.get("condition") == "hidden"], shown) == 1


@pytest.mark.parametrize(("key", "value"), [("rotation", 30), ("mirrored", True), ("condition", "hidden")])
def test_turned_mirrored_and_hidden_symbols_are_found(run, key, value):
    assert share_found([instance for instance in PLACED if instance.get(key) == value], run[0]) >= 0.8


def test_every_match_is_marked(run):
    matches, pdf = run
    with pymupdf.open(pdf) as document:
        marks = [len(page.annot_xrefs()) for page in document]
    assert marks == [sum(match["page"] == page for match in matches) for page in (1, 2, 3)]


def test_the_script_draws_the_committed_set(tmp_path):
    for script in EXAMPLES.glob("*.py"):
        shutil.copy(script, tmp_path)
    subprocess.run([sys.executable, tmp_path / "make_drawings.py"], check=True)
    assert json.loads((tmp_path / "truth.json").read_text()) == TRUTH
    with pymupdf.open(tmp_path / "office.pdf") as drawn, pymupdf.open(EXAMPLES / "office.pdf") as committed:
        assert [page.get_text() for page in drawn] == [page.get_text() for page in committed]
