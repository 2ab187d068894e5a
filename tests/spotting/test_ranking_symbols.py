"""Retrieval of isolated symbols."""

import numpy as np
import pytest
from draughting import BUBBLE, DIODE, FLOOR_BOX, MOTOR_VALVE, PUMP, RESISTOR, SWITCH, alone, ring

import scip_spot
from scip_spot import Settings

SHAPES = [PUMP, SWITCH, MOTOR_VALVE, DIODE, FLOOR_BOX, RESISTOR, BUBBLE]
COPIES = 3


def picture(shape, scale=2, **pose):
    return alone(shape, 280, scale=scale, pen=2 * scale, **pose)


@pytest.fixture(scope="module")
def collection():
    rng = np.random.default_rng(50)
    return [
        picture(shape, rng.uniform(1.4, 2.6), rotation=rng.uniform(0, 360)).image()
        for shape in SHAPES
        for _ in range(COPIES)
    ]


def names(ranking):
    return [SHAPES[(int(result.file.removeprefix("array-")) - 1) // COPIES].name for result in ranking.results]


def test_turned_and_scaled_copies_come_first_in_order_of_score(collection):
    rankings = scip_spot.rank([picture(shape).image() for shape in SHAPES], collection, top=COPIES + 1)
    assert [names(ranking)[:COPIES] for ranking in rankings] == [[shape.name] * COPIES for shape in SHAPES]
    for ranking in rankings:
        best, second, third, stranger = (result.score for result in ranking.results)
        assert 1 >= best >= second >= third > stranger >= 0


def test_the_papers_method_puts_a_turned_and_scaled_copy_first(collection):
    queries = [picture(shape).image() for shape in SHAPES]
    rankings = scip_spot.rank(queries, collection, top=1, settings=Settings(preset="paper"))
    assert [names(ranking) for ranking in rankings] == [[shape.name] for shape in SHAPES]


@pytest.mark.parametrize("side", [1, -1 + 1j, -1j], ids=["right", "lower-left", "top"])
def test_an_incomplete_query_puts_a_whole_copy_first(collection, side):
    queries = []
    for shape in SHAPES:
        sheet = picture(shape)
        (placed,) = sheet.placed
        centre = placed.at + 50 * side / abs(side)
        radius = next(r for r in range(200) if placed.share(lambda z, c=centre, r=r: abs(z - c) < r) > 0.3)
        sheet.fill(ring(radius, centre), 255)
        queries.append(sheet.image())
    rankings = scip_spot.rank(queries, collection, top=1)
    assert [names(ranking) for ranking in rankings] == [[shape.name] for shape in SHAPES]


def test_a_mirror_image_counts_as_a_copy_unless_mirrors_are_off(collection):
    pictures = [picture(PUMP, mirrored=True, rotation=70).image(), *collection]

    def score(mirror):
        (ranking,) = scip_spot.rank(picture(PUMP).image(), pictures, top=30, settings=Settings(mirror=mirror))
        return next(result.score for result in ranking.results if result.file == "array-1")

    assert score(True) > 0.85
    assert score(False) < score(True) - 0.1
