"""The same ink can come from other paths: plotters split, round and triangulate, and drafters draw things twice."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from scip_spot.drawings.page import Page
from scip_spot.drawings.strokes import Strokes
from training.synthetic.canvas import PT_A_PX
from training.synthetic.shapes import Path

REACH = 1.6  # times a copy's radius: the strokes within it are redrawn with the copy


class Drawn(NamedTuple):
    """One of `Strokes`, in points."""

    path: Path
    width: float
    style: int


def replotted(rng: Generator, page: Page, copies: Sequence[tuple[complex, float]], picture_share: float) -> Page:
    """With other strokes for the same ink. Each of the `copies` is a centre and a radius, in pixels."""
    if not (strokes := page.strokes) or rng.random() < picture_share:
        return replace(page, strokes=None, texts=())
    paths = np.split(strokes.points @ np.array([1, 1j]), strokes.starts[1:-1])
    drawn = list(map(Drawn, paths, strokes.widths.tolist(), strokes.styles.tolist()))
    share = rng.choice([0, 0, 0.04, 0.12, 0.4])
    for centre, radius in PT_A_PX * np.reshape(copies, (-1, 2)):
        if rng.random() < share:
            is_own = [np.abs(each.path - centre).max() < REACH * radius.real for each in drawn]
            own = [each for each, it_is in zip(drawn, is_own, strict=True) if it_is]
            drawn = [each for each, it_is in zip(drawn, is_own, strict=True) if not it_is] + _redrawn(rng, own)
    if rng.random() < 0.4:
        drawn = [part for each in drawn for part in (_triangles(each) if each.width < 0 else [each])]
    if rng.random() < 0.3:
        drawn = [part for each in drawn for part in ([each] if each.width < 0 else _segments(each))]
    if not drawn:
        return replace(page, strokes=None)
    paths, widths, styles = map(list, zip(*drawn, strict=True))
    points, grid_pt = np.concatenate(paths).view(float).reshape(-1, 2), rng.choice([0.001, 0.001, 0.03, 0.06, 0.12])
    rounded, starts = (np.rint(points / grid_pt) * grid_pt).astype(np.float32), np.cumsum([0, *map(len, paths)])
    return replace(page, strokes=Strokes(rounded, starts, np.array(widths, "f"), np.array(styles), strokes.size))


def _redrawn(rng: Generator, own: list[Drawn]) -> list[Drawn]:
    chosen = rng.random(len(own)) < rng.choice([0.3, 1])
    kept, changed = ([each for each, is_it in zip(own, chosen, strict=True) if is_it == wanted] for wanted in (0, 1))
    match rng.integers(7):
        case 0 | 1:
            return own + changed
        case 2:
            return kept + [each._replace(style=each.style + 1) for each in changed]
        case 3:
            return kept + [
                each._replace(path=np.linspace(*pair, 4)) for each in changed for pair in pairwise(each.path)
            ]
        case 4:  # Each is one path with a wire.
            return kept + [each._replace(path=np.r_[each.path, each.path[-1] + 100]) for each in changed]
        case 5:
            return kept + [_outline(each) for each in changed]
    return kept  # The rest are letters of a font, or a picture.


def _outline(stroke: Drawn) -> Drawn:
    aside = 1j * np.exp(1j * np.angle(np.gradient(stroke.path))) * max(stroke.width, 0) / 2
    return Drawn(np.r_[stroke.path + aside, (stroke.path - aside)[::-1]], -1, stroke.style + 1)


def _triangles(fill: Drawn) -> list[Drawn]:
    """A fan from its top, which does not turn with the symbol."""
    top = fill.path[fill.path.imag.argmin()]
    return [fill._replace(path=np.array([top, *pair, top])) for pair in pairwise(fill.path)]


def _segments(stroke: Drawn) -> list[Drawn]:
    return [stroke._replace(path=np.array(pair)) for pair in pairwise(stroke.path)]
