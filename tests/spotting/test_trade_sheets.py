"""What drafters say with tone, colour, letters, small marks and size."""

from dataclasses import replace

import numpy as np
import pytest
from plotting import BLUE, BOX, CAMERA, GREY, OUTLET, RED, RING, Plot, boxes_hit, each_of

import scip_spot
from scip_spot.drawings.reader import open_drawing
from scip_spot.spotting import page_search
from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE
from scip_spot.spotting.prepare.exemplars import make_exemplar
from scip_spot.spotting.score.scoring import score
from scip_spot.spotting.verify.verifier import CROWD, _uncrowded


@pytest.fixture
def plot(tmp_path):
    return Plot(tmp_path)


@pytest.mark.parametrize("asked", [0, 1])
def test_black_and_grey_copies_are_counted_apart(plot, asked):
    boxes = plot.put(OUTLET, 6, turned=True), plot.put(OUTLET, 9, colour=GREY, turned=True)
    assert boxes_hit(plot.find(outlet=boxes[asked][0]), boxes[asked]) == each_of(boxes[asked])


def test_the_cells_of_a_grey_grid_are_not_a_black_square(plot):
    for at in range(2, 400, 14):
        plot.line([at, at + 264j], GREY)
        plot.line([1j * at, 396 + 1j * at], GREY)
    boxes = plot.put([BOX], 7)
    assert boxes_hit(plot.find(panel=boxes[0]), boxes) == each_of(boxes)


def test_one_shape_in_two_colours_keeps_two_names(plot):
    red, blue = plot.put(CAMERA, 5, colour=RED, turned=True), plot.put(CAMERA, 7, colour=BLUE, turned=True)
    result = plot.find(red=red[0], blue=blue[0])
    assert (boxes_hit(result, red, "red"), boxes_hit(result, blue, "blue")) == (each_of(red), each_of(blue))


def test_another_colour_that_was_not_asked_for_is_a_variant(plot):
    red, blue = plot.put(CAMERA, 5, colour=RED), plot.put(CAMERA, 7, colour=BLUE)
    result = plot.find(red=red[0])
    assert (boxes_hit(result, red), boxes_hit(result, blue, status="doubtful")) == (each_of(red), each_of(blue))
    assert list(result.variant_counts().values()) == [7]


def test_a_coloured_example_counts_its_copies_on_a_sheet_without_colour(plot, tmp_path):
    (tmp_path / "black").mkdir()
    black = Plot(tmp_path / "black")
    red, copies = plot.put(CAMERA, 5, colour=RED), black.put(CAMERA, 7, turned=True)
    result = scip_spot.find(black.save(), [scip_spot.Example("camera", plot.save(), box=red[0])])
    assert boxes_hit(result, copies) == each_of(copies)


def test_other_letters_are_variants_each_with_its_count(plot):
    boxes, _, _ = (plot.put([RING], count, letter) for letter, count in (("M", 5), ("T", 7), ("F", 3)))
    result = plot.find(motor=boxes[0])
    assert boxes_hit(result, boxes) == each_of(boxes)
    assert sorted(result.variant_counts().values()) == [3, 7]


def test_a_lone_copy_with_one_more_stroke_is_a_variant(plot):
    boxes = plot.put(CAMERA, 9, turned=True)
    lone = plot.put([*CAMERA, [-1 - 0.6j, 0.4 + 0.6j], [-1 + 0.6j, 0.4 - 0.6j]], 1)
    result = plot.find(camera=boxes[0])
    assert (boxes_hit(result, boxes), boxes_hit(result, lone, status="doubtful")) == (each_of(boxes), [0])


def test_numbers_that_differ_from_copy_to_copy_are_tags(plot):
    boxes = plot.put([BOX], 10, [str(number) for number in (4, 7, 12, 3, 9, 21, 5, 16, 2, 8)])
    assert boxes_hit(plot.find(keynote=boxes[0]), boxes) == each_of(boxes)


def test_a_letter_may_stay_upright_in_a_turned_symbol(plot):
    boxes = plot.put([BOX, [1 - 0.5j, 1.7, 1 + 0.5j]], 12, "R", turned=True)
    assert boxes_hit(plot.find(relay=boxes[0]), boxes) == each_of(boxes)


def test_symbols_of_a_millimetre_are_told_apart_directly_and_from_a_store(tmp_path):
    plot = Plot(tmp_path, pitch=9)
    boxes, _ = (plot.put(shape, 12, radius=1.3, width=0.1, turned=True) for shape in (OUTLET, CAMERA))
    result = plot.find(outlet=boxes[0])
    assert boxes_hit(result, boxes) == each_of(boxes)
    scip_spot.index(plot.file, tmp_path / "store")
    stored = scip_spot.find(store=tmp_path / "store", examples=[scip_spot.Example("outlet", plot.file, box=boxes[0])])
    assert [match.box for match in stored.matches] == [match.box for match in result.matches]


def test_a_saved_example_keeps_its_colour_and_its_detail(tmp_path):
    plot = Plot(tmp_path, pitch=14)
    red, _ = (plot.put(OUTLET, 6, radius=2, width=0.2, colour=colour, turned=True) for colour in (RED, BLUE))
    scip_spot.write_symbols(tmp_path / "symbols", [scip_spot.Example("outlet", plot.save(), box=red[0])])
    result = scip_spot.find(plot.file, scip_spot.read_symbols(tmp_path / "symbols").examples)
    assert boxes_hit(result, red) == each_of(red)


@pytest.mark.parametrize("zoom", [4, 11])
def test_the_size_of_an_example_from_a_detail_is_found(tmp_path, plot, zoom):
    detail = Plot(tmp_path, "detail.pdf", pitch=150, columns=1, rows=1)
    (box,) = detail.put(CAMERA, 1, radius=7 * zoom, width=1.2)
    boxes = plot.put(CAMERA, 6, turned=True)
    _ = plot.put(OUTLET, 6)
    result = scip_spot.find(plot.save(), [scip_spot.Example("camera", detail.save(), box=box)])
    assert boxes_hit(result, boxes) == each_of(boxes)
    assert result.sizes_found("camera") == pytest.approx((1 / zoom, 1 / zoom), rel=0.08)


@pytest.mark.parametrize("count", [12, 0])
def test_copies_of_a_millimetre_are_all_counted_from_a_detail_and_their_neighbours_are_not(tmp_path, count):
    detail, plot = Plot(tmp_path, "detail.pdf", pitch=60, columns=1, rows=1), Plot(tmp_path, pitch=14)
    (box,) = detail.put(CAMERA, 1)
    boxes = plot.put(CAMERA, count, radius=1.4, width=0.15, turned=True)
    _ = plot.put(OUTLET, 6, radius=1.4, width=0.15, turned=True), plot.put(CAMERA[:1], 6, radius=1.4, width=0.15)
    result = scip_spot.find(plot.save(), [scip_spot.Example("camera", detail.save(), box=box)])
    assert boxes_hit(result, boxes) == each_of(boxes)


@pytest.mark.parametrize("most", [1, 0.7], ids=["sure", "only just counted"])
def test_a_symbol_that_is_drawn_at_many_sizes_is_followed_past_the_usual_ones(tmp_path, monkeypatch, most):
    def capped(*given):
        scored = score(*given)
        is_larger = np.concatenate([each.sizes for each in scored.candidates]) > 1.2
        return replace(scored, scores=np.minimum(scored.scores, np.where(is_larger, most, 1)))

    monkeypatch.setattr(page_search, "score", capped)
    plot = Plot(tmp_path, pitch=60)
    boxes = [box for size in (1, 1.6, 2.7) for box in plot.put(CAMERA, 5, radius=6 * size, turned=True)]
    assert boxes_hit(plot.find(camera=boxes[0]), boxes) == each_of(boxes)


def test_however_many_poses_crowd_a_place_only_the_best_few_go_on(plot):
    (box,) = plot.put(CAMERA, 1)
    with open_drawing(plot.save()) as drawing:
        template = make_exemplar(scip_spot.Example("", "", box=box), drawing.read(1), 0).template
    rng, poses = np.random.default_rng(0), np.zeros((5000, COLUMNS))
    poses[:, :2], poses[:, SCALE], scores = rng.uniform(1, 5, (5000, 2)), 1, rng.random(5000)
    assert set(np.flatnonzero(_uncrowded(poses, template, scores))) == set(np.argsort(-scores)[:CROWD])


@pytest.mark.parametrize("to_scale", [True, False], ids=["boxed", "legend"])
def test_a_hairline_lever_tells_a_tiny_switch_from_a_dot(plot, to_scale):
    def dots(count, levers):
        boxes = plot.put([RING, *levers], count, radius=1.6, width=0.01, turned=True)
        for at in plot.centres[-count:]:
            plot.line([at + 0.8 * point for point in RING], width=1.6)
        return boxes

    switches = dots(7, [[0.7 - 0.7j, 1.3 - 1.3j, 2 - 1.3j]])
    dots(12, [])
    file = plot.save()
    result = scip_spot.find(file, [scip_spot.Example("switch", file, box=switches[0], to_scale=to_scale)])
    assert boxes_hit(result, switches) == each_of(switches)[not to_scale :]


@pytest.mark.parametrize("radius", [2.5, 6])
def test_a_second_prong_outside_the_box_makes_a_variant(plot, radius):
    socket = [RING[24:], [-1, 1], [-1j, -2j]]
    singles = plot.put(socket, 8, radius=radius, width=0.3, turned=True)
    doubles = plot.put([*socket, [0.7 - 0.7j, 1.6 - 1.6j]], 5, radius=radius, width=0.3, turned=True)
    result = plot.find(socket=singles[0])
    assert boxes_hit(result, singles) == each_of(singles)
    assert boxes_hit(result, doubles, status="doubtful") == each_of(doubles)
    assert sum(match.variant is not None for match in result.matches) == len(doubles)


def test_a_value_in_another_colour_does_not_take_the_place_of_the_body_round_it(plot):
    body = [[complex(1.5 * point.real, 0.62 * point.imag) for point in BOX]]
    boxes = plot.put(body, 7, colour=RED, width=0.4)
    for at, value in zip(plot.centres, ["8808", "10", "4.7", "33", "1", "220", "68"], strict=True):
        plot.shape.insert_text((at.real - 2.2 * len(value), at.imag + 2.9), value, fontsize=8, color=BLUE)
    assert boxes_hit(plot.find(resistor=boxes[0]), boxes) == each_of(boxes)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_mesh_that_looks_solid_is_found_at_any_angle(plot, seed):
    rng = np.random.default_rng(seed)
    chords = np.sqrt(rng.random((400, 2))) * np.exp(2j * np.pi * rng.random((400, 2)))
    turns = np.exp(2j * np.pi * rng.random(8))
    boxes = [plot.put([RING, *(turn * chords)], 1, radius=5.5, width=0.1)[0] for turn in turns]
    assert boxes_hit(plot.find(luminaire=boxes[0]), boxes) == each_of(boxes)
