"""What a vector page's paths say that its ink does not."""

import numpy as np
import pytest
from plotting import CAMERA, GREY, OUTLET, RING, Plot, boxes_hit, each_of

import scip_spot
from scip_spot.drawings import pdf_strokes
from scip_spot.drawings.reader import open_drawing
from scip_spot.drawings.strokes import CELL_PT, Strokes
from scip_spot.spotting.geometry.fitting import ANGLE, COLUMNS, SCALE, X, Y
from scip_spot.spotting.prepare.exemplars import make_exemplar
from scip_spot.spotting.prepare.origins import exemplar_from, origin_of
from scip_spot.spotting.prepare.paths import DIFFERENCES, differences

LAMP = [RING, [-0.7 - 0.7j, 0.7 + 0.7j], [-0.7 + 0.7j, 0]]


def page_of(plot):
    with open_drawing(plot.save()) as drawing:
        return drawing.read(1)


def middle(box):
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def compared(page, example, box, angle=0):
    exemplar = make_exemplar(scip_spot.Example("", "", box=example), page, 0)
    pose, place = np.zeros((1, COLUMNS)), middle(box) * page.px_per_unit[0]
    pose[0, [X, Y, ANGLE, SCALE]] = place.real, place.imag, angle, exemplar.unit_scale(page)
    (row,) = differences(page, exemplar.template, exemplar.masks, exemplar.paths, pose)
    return dict(zip(DIFFERENCES, row.tolist(), strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_each_segment_is_listed_in_every_cell_that_it_crosses(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-40, 140, (60, 2)).astype(np.float32)
    points[1::6, 1], points[4::6, 0] = points[::6, 1], points[3::6, 0]
    grid = Strokes(points, np.arange(0, 61, 3), np.ones(20, "f"), np.zeros(20, int), (100, 70)).grid
    for segment in range(59):
        along = np.linspace(points[segment], points[segment + 1], 200)
        x, y = (along[((along > 0) & (along < (100, 70))).all(axis=1)] // CELL_PT).astype(int).T
        for cell in set(y * grid.columns + x):
            assert (segment in grid.segments[grid.starts[cell] : grid.starts[cell + 1]]) == (segment % 3 != 2)


def test_a_turned_copy_under_wires_has_the_examples_paths(tmp_path):
    plot = Plot(tmp_path)
    example, copy = plot.put(LAMP, 2, turned=True)
    for way in (1, 1j, 0.8 - 0.6j):
        plot.line([middle(copy) - 20 * way + 2, middle(copy) + 20 * way + 2])
    assert compared(page_of(plot), example, copy, np.pi / 2) == pytest.approx(dict.fromkeys(DIFFERENCES, 0), abs=0.03)


@pytest.mark.parametrize(
    ("strokes", "options", "telling"),
    [
        (LAMP[:-1], {}, "lack"),
        ([*LAMP, [0, 0.7 - 0.7j]], {}, "added"),
        (LAMP * 2, {}, "length"),
        (LAMP, {"colour": GREY}, "other_style"),
    ],
)
def test_each_difference_has_its_column(tmp_path, strokes, options, telling):
    plot = Plot(tmp_path)
    (example,), (other,) = plot.put(LAMP, 1), plot.put(strokes, 1, **options)
    found = compared(page_of(plot), example, other)
    assert [name for name in ("lack", "added", "other_style") if found[name] > 0.04] == [telling][: telling != "length"]
    assert telling != "length" or found["length"] == pytest.approx(np.log(2), abs=0.02)


def test_a_copy_that_is_a_pasted_picture_is_judged_by_its_ink(tmp_path):
    source, plot = Plot(tmp_path, "source.pdf"), Plot(tmp_path)
    (box,) = source.put(OUTLET, 1)
    source.save()
    boxes, pasted = plot.put(OUTLET, 8), np.add(box, (box[2] - box[0] + 4, 0) * 2).tolist()
    plot.page.insert_image(pasted, pixmap=source.page.get_pixmap(dpi=600, clip=box))
    assert boxes_hit(plot.find(outlet=boxes[0]), [*boxes, pasted]) == list(range(9))


def test_meshes_too_dense_for_the_eye_keep_their_own_names(tmp_path):
    plot, rng = Plot(tmp_path, pitch=14), np.random.default_rng(0)
    meshes = [[RING, *rng.choice(RING, (count, 2)).tolist()] for count in (500, 900)]
    sparse, dense = (plot.put(mesh, 6, radius=2.2, width=0.12) for mesh in meshes)
    result = plot.find(sparse=sparse[0], dense=dense[0])
    assert (boxes_hit(result, sparse, "sparse"), boxes_hit(result, dense, "dense")) == (each_of(sparse), each_of(dense))


def test_a_lone_copy_with_more_paths_inside_is_a_variant(tmp_path):
    plot, prongs = Plot(tmp_path), [[x - 0.9j, x + 0.9j] for x in (-0.35, 0.35)]
    boxes = plot.put([RING, *prongs], 12, turned=True)
    lone = plot.put([RING, *prongs, *([1j * a, 1j * b] for a, b in prongs)], 1)
    result = plot.find(duplex=boxes[0])
    assert (boxes_hit(result, boxes), boxes_hit(result, lone, status="doubtful")) == (each_of(boxes), [0])


def test_a_saved_example_keeps_its_paths(tmp_path):
    plot = Plot(tmp_path)
    example = scip_spot.Example("camera", plot.file, box=plot.put(CAMERA, 1)[0])
    exemplar = make_exemplar(example, page_of(plot), 0)
    origin = origin_of(example, exemplar)
    np.testing.assert_equal(vars(exemplar_from(example, origin, "").paths), vars(exemplar.paths))
    origin.learnt["lines"] = origin.learnt["lines"][:, 1:]
    assert exemplar_from(example, origin, "").paths is None


@pytest.mark.parametrize("limit", ["MOST_POINTS", "MOST_LENGTH_PT"])
def test_a_page_with_too_many_paths_is_searched_by_its_ink(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(pdf_strokes, limit, 20)
    plot = Plot(tmp_path)
    boxes = plot.put(CAMERA, 5)
    assert page_of(plot).strokes is None
    result = scip_spot.find(plot.file, [scip_spot.Example("camera", plot.file, box=boxes[0])])
    assert boxes_hit(result, boxes) == each_of(boxes)
