"""Examples that a grid, hatching or a pipe runs through."""

import cmath
from itertools import pairwise

import cv2
import numpy as np
import pytest
from plotting import BOX, CAMERA, RING, Plot, boxes_hit, each_of

from scip_spot.drawings.reader import open_drawing
from scip_spot.spotting.prepare.clutter import without_clutter
from scip_spot.spotting.prepare.hatching import without_hatching
from scip_spot.spotting.prepare.rubbing import nearby
from scip_spot.spotting.prepare.templates import make_template


@pytest.mark.parametrize("pitch", [16.12, 17.3, 18.1])
def test_a_grid_cell_with_a_diagonal_is_found_wherever_its_pixels_fall(tmp_path, pitch):
    plot, origin = Plot(tmp_path), 20 + 20j
    for k in range(13):
        for way in (1, 1j):
            plot.line([origin + pitch * (k * way + end * 1j / way) for end in (0, 12)], width=0.7)
    corners = [origin + pitch * complex(x, y) for x in range(1, 12, 3) for y in range(1, 12, 3)]
    for corner in corners:
        plot.line([corner + pitch, corner + pitch * 1j], width=0.7)
    boxes = [(at.real - 1, at.imag - 1, at.real + pitch + 1, at.imag + pitch + 1) for at in corners]
    assert boxes_hit(plot.find(fitting=boxes[0]), boxes) == each_of(boxes)


def hatch(plot, at, turn, pitch=4.3):
    for k in range(-4, 5):
        for way in (turn, 1j * turn):
            plot.line([at + way * complex(end, k * pitch + 1) for end in (-19, 19)], width=0.4)


@pytest.mark.parametrize("turn", [1, cmath.exp(0.6j)], ids=["tiles", "slanting"])
@pytest.mark.parametrize("shape", [CAMERA, [RING, [-1j, 0, 1]]], ids=["camera", "clock"])
def test_an_example_on_black_hatching_finds_copies_on_bare_paper(tmp_path, shape, turn):
    plot = Plot(tmp_path)
    boxes = plot.put(shape, 8, turned=True)
    hatch(plot, plot.centres[0], turn)
    assert boxes_hit(plot.find(device=boxes[0]), boxes) == each_of(boxes)


def test_an_example_on_the_tiles_of_a_narrow_room_finds_copies_on_bare_paper(tmp_path):
    plot = Plot(tmp_path)
    boxes = plot.put([RING, [-1j, 0, 1]], 8, turned=True)
    at = plot.centres[0]
    for k in range(-2, 3):
        plot.line([at + complex(k * 3.6 + 1, end) for end in (-19, 19)], width=0.4)
        plot.line([at + complex(end, k * 3.6 + 1) for end in (-9.5, 9.5)], width=0.4)
    assert boxes_hit(plot.find(device=boxes[0]), boxes) == each_of(boxes)


@pytest.mark.parametrize(
    ("offsets", "reach", "is_rubbed"),
    [((-6, -2, 2, 6), 19, True), ((-4, 0, 4), 19, False), ((-6, -3, 2, 6.5), 19, False), ((-6, -2, 2, 6), 9, False)],
    ids=["hatching", "a wall's three lines", "uneven pipes", "its own louvres, boxed tightly"],
)
def test_only_evenly_spaced_lines_that_run_well_out_are_rubbed_out(tmp_path, offsets, reach, is_rubbed):
    plot = Plot(tmp_path)
    (box,), (at,) = plot.put([RING], 1), plot.centres
    for offset in offsets:
        plot.line([at + complex(end, offset) for end in (-reach, reach)])
    with open_drawing(plot.save()) as drawing:
        page = drawing.read(1)
    left = without_hatching(page, page.to_pixels(box), page.ink, (0, 0), 1)

    def tones(ink, points):
        x, y = (np.array([np.real(points), np.imag(points)]) * page.px_per_unit[0]).astype(int)
        return ink[y, x]

    assert (tones(left, [at + 1j * offset for offset in offsets[1:-1]]) == 0).all() == is_rubbed
    assert tones(left, at + 7 * np.array(RING)).min() > 128


def test_a_symbol_keeps_hatching_that_is_clipped_to_its_outline(tmp_path):
    plot = Plot(tmp_path)
    hatched, plain = plot.put([BOX], 5), plot.put([BOX], 6)
    for at in plot.centres[:5]:
        x, y = at.real, plot.page.rect.height - at.imag
        lines = "".join(f"{x - 20 + k} {y - 20} m {x + 20 + k} {y + 20} l S " for k in range(-15, 16, 3))
        plot.shape.totalcont += f"q {x - 7} {y - 7} 14 14 re W n 0.4 w {lines}Q\n"
    result = plot.find(emergency=hatched[0])
    assert boxes_hit(result, hatched + plain) == each_of(hatched)


def test_a_valve_is_also_sought_without_the_heavy_pipe_that_runs_through_it():
    ink = np.zeros((160, 240), np.uint8)
    cv2.polylines(ink, [np.array([(85, 62), (155, 98), (155, 62), (85, 98)])], True, 255, 2, cv2.LINE_AA)
    cv2.line(ink, (0, 80), (240, 80), 255, 7, cv2.LINE_AA)
    template, _ = make_template(ink, (80, 53, 160, 107))
    x, y = map(int, template.centre)
    assert template.source[y, x - 22] == 255 and template.stripped[y, x - 22] == 0
    assert template.stripped[y - 12, x - 35] > 128


SHRUB = [(1 - k % 2 * 0.35) * cmath.exp(1j * cmath.pi * k / 11) for k in range(23)]


def near_the_first(plot, box):
    with open_drawing(plot.save()) as drawing:
        page = drawing.read(1)
    left = without_clutter(page.ink, nearby(page, page.to_pixels(box), (0, 0), 1))

    def tones(points):
        places = plot.centres[0] + np.array(points)
        x, y = (np.array([places.real, places.imag]) * page.px_per_unit[0]).astype(int)
        assert page.ink[y, x].min() > 128
        return left[y, x]

    return tones


@pytest.mark.parametrize("is_split", [False, True], ids=["in one go", "line by line"])
def test_a_neighbour_and_a_wire_are_rubbed_out_however_they_were_plotted(tmp_path, is_split):
    plot = Plot(tmp_path)
    (box,), (at,) = plot.put([RING], 1), plot.centres
    for stroke in ([at + 11 + 7 * point for point in SHRUB], [at - 2 - 2j, at - 2 - 5j, at - 4 - 5j, at - 4 - 30j]):
        for piece in pairwise(stroke) if is_split else [stroke]:
            plot.line(piece)
    tones = near_the_first(plot, box)
    assert tones([11 + 7 * SHRUB[10], -2 - 3j]).max() == 0
    assert tones(7 * np.array(RING)).min() > 128


def test_a_zigzag_that_is_drawn_in_one_go_with_its_leads_is_kept(tmp_path):
    plot = Plot(tmp_path)
    zigzag = [complex(k / 4, 0.6 * (-1) ** k) for k in range(-3, 4)]
    plot.put([[-1.7, -1, *zigzag, 1, 1.7]], 1)
    (at,) = plot.centres
    assert near_the_first(plot, (at.real - 8, at.imag - 6, at.real + 8, at.imag + 6))(7 * np.array(zigzag)).min() > 128


@pytest.mark.parametrize("seed", range(10))
def test_whatever_lines_lie_round_a_ring_it_is_kept(tmp_path, seed):
    plot, rng = Plot(tmp_path), np.random.default_rng(seed)
    (box,), (at,) = plot.put([RING], 1), plot.centres
    for _ in range(12):
        start, way = at + rng.integers(-12, 12, 2) @ (1, 1j), rng.integers(-1, 2, 2) @ (1, 1j)
        for _ in range(rng.integers(1, 3)):
            plot.line([start, start + way * rng.choice([0, 1e-3, 5, 1e6])], width=rng.choice([0.01, 0.6]))
    assert near_the_first(plot, box)(7 * np.array(RING)).min() > 128


@pytest.mark.parametrize(("crowded", "size"), [(1, 1), (8, 1), (8, 0.6)])
def test_an_example_among_neighbours_finds_copies_that_stand_alone(tmp_path, crowded, size):
    plot, shrub = Plot(tmp_path, pitch=70), [SHRUB, np.multiply(RING, 0.12)]
    boxes = plot.put(shrub, crowded, radius=9) + plot.put(shrub, 8, radius=9 * size, turned=True)
    for at in plot.centres[:crowded]:
        for side in (-1, 1, 1j):
            plot.line([at + 9 * (1.4 * side + point) for point in np.multiply(BOX, 0.8 * cmath.exp(0.6j))])
        plot.line([at - 30 - 4j, at + 30 - 9j])
    assert boxes_hit(plot.find(device=boxes[0]), boxes) == each_of(boxes)
