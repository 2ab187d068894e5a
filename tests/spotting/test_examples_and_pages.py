"""Look-alikes, true sizes, further and dirty examples, and examples that lie on other pages."""

import gc

import numpy as np
import pytest
from draughting import DIODE, LED, MOTOR_VALVE, PUMP, VALVE, Sheet, alone, counted, line, search
from PIL import Image

import scip_spot
from scip_spot import Example, Result
from scip_spot.spotting.observations import Observations


def save(path, *sheets):
    """A 300 dpi file with a page for each sheet."""
    first, *others = (Image.fromarray(sheet.image()) for sheet in sheets)
    first.save(path, dpi=(300, 300), save_all=True, append_images=others)
    return path


def mixed(seed, *shapes, **pose):
    sheet = Sheet(seed)
    for shape in shapes:
        sheet.put(shape, **pose)
        sheet.scatter(shape, 3, **pose)
    return sheet


def on_page(result, number):
    return Result(result.symbols, tuple(page for page in result.pages if page.page == number))


@pytest.mark.parametrize("boxed", [True, False], ids=["boxed", "whole file"])
def test_a_look_alike_takes_its_own_and_is_never_reported(boxed):
    sheet = mixed(70, DIODE, LED)
    image = sheet.image()
    led = Example("led", image, box=sheet.of(LED)[0].box()) if boxed else Example("led", alone(LED).image())
    result = scip_spot.find(image, [Example("diode", image, box=sheet.placed[0].box())], look_alikes=[led])
    counted(result, sheet.of(DIODE))
    assert (result.counts("doubtful"), result.advice) == ({"diode": 0}, ())


def test_a_true_size_makes_a_whole_file_trusted(tmp_path):
    sheet = mixed(71, PUMP)
    example = Example("pump", alone(PUMP, pitch=400, scale=5, pen=10).image(), size_mm=58 * 25.4 / 300)
    result = scip_spot.find(save(tmp_path / "plan.tif", sheet), [example])
    assert result.symbols[0].sizes == (0.5, 2)
    assert [match.scale for match in counted(result, sheet.placed)] == pytest.approx([1] * 4, abs=0.05)


def test_scale_does_not_depend_on_which_example_fitted():
    sheet = Sheet(72)
    small, large = sheet.scatter(PUMP, 3), [sheet.put(PUMP, scale=1.5, rotation=45 * k + 45) for k in range(3)]
    matches = counted(search(sheet.image(), small[0], large[0]), small + large)
    assert [match.scale for match in matches] == pytest.approx([1] * 3 + [1.5] * 3, rel=0.05)
    assert (matches[0].example, matches[3].example) == (1, 2)


def test_dirt_on_the_example_does_not_make_clean_matches_less_visible(tmp_path):
    home, other = mixed(73, PUMP), Sheet(74)
    example, lone = home.placed[0], other.put(PUMP)
    home.text("P1", example.at + 33 + 10j)
    home.stroke(example.at + line(-70 - 8j, 70 + 25j))
    file = save(tmp_path / "plan.tif", home, other)
    result = scip_spot.find(file, [Example("pump", file, box=example.box(12))])
    matches = counted(on_page(result, 1), home.placed) + counted(on_page(result, 2), [lone])
    assert min(match.visible for match in matches) >= 0.95


@pytest.mark.parametrize("pages", [[1, 2, 3], [3]], ids=str)
def test_symbols_boxed_on_different_pages_compete_on_every_page(tmp_path, pages):
    sheets = [mixed(seed, VALVE, MOTOR_VALVE) for seed in (75, 76, 77)]
    file = save(tmp_path / "set.tif", *sheets)
    boxed = enumerate([sheets[0].of(VALVE)[0], sheets[1].of(MOTOR_VALVE)[0]], 1)
    result = scip_spot.find(file, [Example(p.shape.name, file, page, p.box()) for page, p in boxed], pages=pages)
    for number in pages:
        counted(on_page(result, number), sheets[number - 1].placed)
    assert result.advice == ()


def test_a_page_may_draw_the_symbol_at_another_size_than_the_examples_page(tmp_path):
    home, other = mixed(78, PUMP, VALVE), mixed(79, PUMP, VALVE, scale=0.7)
    file = save(tmp_path / "set.tif", home, other)
    counted(scip_spot.find(file, [Example("pump", file, box=home.placed[0].box())], pages=[2]), other.of(PUMP))


def test_nothing_is_kept_of_a_page_that_has_been_searched():
    sheets = [alone(PUMP, pitch=120 + 10 * k) for k in range(4)]
    images, kept = [sheet.image() for sheet in sheets], []

    def count_evidence(_):
        gc.collect()
        kept.append(sum(type(thing) is Observations for thing in gc.get_objects()))

    scip_spot.find(images, [Example("pump", images[0], box=sheets[0].placed[0].box())], progress=count_evidence)
    # After the first page, only what the example learnt there is left.
    assert np.subtract(kept[2:], kept[0]).tolist() == [1] * 4
