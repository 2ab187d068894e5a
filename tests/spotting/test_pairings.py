"""Every pairing of plugins that is allowed finds symbols, and the others are refused with one that does."""

import json
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np
import pytest
from draughting import CIRCLE, DIODE, PUMP, RESISTOR, SWITCH, VALVE, Shape, Sheet, alone, counted, ring, search

import scip_spot
from scip_spot import Example, Output, Settings
from scip_spot.errors import UsageError
from scip_spot.host.pairing import check_pairing
from scip_spot.host.registry import build_pipeline, load_registry
from scip_spot.indexing.updating import index
from scip_spot.spotting.describe import vocabulary

SCHEMATICS = Path(__file__).parents[3] / "shared/drawings/schematics"
NEAREST = {"index": "nearest"}
WINDOWS = {"descriptor": "r-signature", "index": "nearest"}
SWAPS = [{"detector": "harris-laplace"}, {"detector": "hessian-laplace"}, {"descriptor": "sift"}, NEAREST, WINDOWS]


def label(plugins):
    return "+".join(plugins.values())


BOTH = pytest.mark.parametrize("plugins", [NEAREST, WINDOWS], ids=label)


def is_at(box, true):
    size, apart = math.dist(true[:2], true[2:]), np.subtract(box, true).reshape(2, 2).mean(axis=0)
    return math.hypot(*apart) <= 0.3 * size and 0.5 <= math.dist(box[:2], box[2:]) / size <= 2


@pytest.mark.skipif(not SCHEMATICS.exists(), reason="the shared drawings are absent")
@pytest.mark.parametrize("plugins", SWAPS, ids=label)
def test_each_plugin_finds_the_grounds_on_a_real_sheet(plugins):
    file = SCHEMATICS / "len42_vco.pdf"
    truth = next(d for d in json.loads((SCHEMATICS / "truth.json").read_text())["documents"] if d["file"] == file.name)
    grounds = [instance["box"] for instance in truth["instances"] if instance["label"] == "ground"]
    example = Example("ground", file, box=tuple(truth["examples"]["ground"]))
    result = scip_spot.find(file, [example], settings=Settings(**plugins))
    boxes = [match.box for match in result.matches if match.status == "match"]
    found = sum(any(is_at(box, ground) for box in boxes) for ground in grounds)
    assert len(grounds) == 11
    assert found >= 8
    assert len(boxes) - found <= 3


@BOTH
@pytest.mark.parametrize("shape", [PUMP, SWITCH, RESISTOR], ids=lambda shape: shape.name)
def test_any_angle_size_and_mirror_image(plugins, shape):
    sheet = Sheet(4, pitch=200)
    example = sheet.put(shape)
    for k, scale in enumerate(np.geomspace(0.6, 1.7, 9)):
        sheet.put(shape, rotation=40 * k + sheet.rng.uniform(0, 40), scale=scale, mirrored=k % 2 == 1)
    sheet.put(VALVE)
    sheet.put(DIODE)
    # Near half its size and with its pen kept, a symbol of a few strokes is near the cut-off.
    counted(search(sheet.image(), example, **plugins), sheet.of(shape), doubtful=int(shape is SWITCH))


@BOTH
@pytest.mark.parametrize(
    "shape", [CIRCLE, Shape("contacts", [ring(8, -52), ring(8, 52)])], ids=["flat signature", "empty middle"]
)
def test_shapes_that_suit_a_window_badly(plugins, shape):
    sheet = Sheet(5, columns=3, rows=2, pitch=200)
    example = sheet.put(shape)
    for rotation in (0, 90, 27, 140):
        sheet.put(shape, rotation=rotation)
    counted(search(sheet.image(), example, **plugins), sheet.placed)


@BOTH
def test_a_crowd_of_copies_across_the_seams_between_tiles(plugins):
    sheet = Sheet(6, columns=10, rows=10, pitch=90, furnished=False)
    placed = sheet.scatter(SWITCH, 100)
    counted(search(sheet.image(), placed[0], **plugins), placed)


@BOTH
def test_a_store_two_jobs_and_an_explanation_give_the_same_matches(plugins, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "fit", lambda *_, **__: pytest.fail("a vocabulary was fitted"))
    files, settings = [str(tmp_path / f"{name}.png") for name in "abc"], Settings(**plugins)
    for seed, file in enumerate(files):
        sheet = Sheet(seed, columns=2, rows=1)
        sheet.scatter(PUMP, 2 * (seed < 2))
        cv2.imwrite(file, sheet.image() if seed < 2 else np.full((90, 90), 255, np.uint8))
    examples = [Example("pump", alone(PUMP).image())]
    direct = scip_spot.find(files, examples, settings=settings, jobs=1, output=Output(explain=tmp_path / "why"))
    assert [match.status for match in direct.matches] == ["match"] * 4
    assert len(list((tmp_path / "why").rglob("*.png"))) == 9
    assert index(files, tmp_path / "store", settings=settings, jobs=2).described == 3
    assert scip_spot.find((), examples, store=tmp_path / "store", settings=settings, jobs=2).matches == direct.matches


@BOTH
@pytest.mark.parametrize("preset", [None, "paper"])
def test_rank_puts_a_turned_and_scaled_copy_first(plugins, preset):
    shapes = [PUMP, SWITCH, DIODE, RESISTOR]
    queries = [alone(shape, 280, scale=2, pen=4).image() for shape in shapes]
    collection = [alone(shape, 280, scale=2.5, pen=5, rotation=33 + 71 * k).image() for k, shape in enumerate(shapes)]
    collection.append(np.full((50, 50), 255, np.uint8))
    rankings = scip_spot.rank(queries, collection, settings=Settings(preset=preset, **plugins))
    assert [ranking.results[0].file for ranking in rankings] == [f"array-{k}" for k in (1, 2, 3, 4)]


def test_training_an_index_that_learns_nothing_is_refused_before_a_store_is_made(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), alone(PUMP).image())
    with pytest.raises(UsageError, match="'nearest' has no vocabulary to learn; leave out --train"):
        index(tmp_path / "a.png", tmp_path / "store", train=True, settings=Settings(**NEAREST))
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    ("choice", "remedy"),
    [
        ({"index": "tfidf"}, "'tfidf' cannot compare; give --index nearest$"),
        ({"detector": "harris-laplace"}, "would not be used; leave out --detector$"),
        ({"detector": "harris-laplace", "index": "tfidf"}, "leave out --detector and give --index nearest$"),
        ({"options": {"dog.spacing_px": 3}}, "leave out --set dog.spacing_px$"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused_with_one_that_does(choice, remedy):
    with pytest.raises(UsageError, match=remedy):
        build_pipeline(Settings(**WINDOWS | choice))


def test_a_strangers_plugins_are_judged_by_what_they_declare():
    @dataclass(frozen=True)
    class Moments:
        name: ClassVar[str] = "moments"
        whole_window: ClassVar[bool] = True

    @dataclass(frozen=True)
    class Tree:
        name: ClassVar[str] = "tree"
        takes_whole_windows: ClassVar[bool] = True

    pipeline = replace(build_pipeline(Settings()), descriptor=Moments())
    with pytest.raises(UsageError, match=r"'moments' describes whole windows.*--index nearest"):
        check_pairing(pipeline, lambda: load_registry().of_kind("index"))
    check_pairing(replace(pipeline, index=Tree()), tuple)
