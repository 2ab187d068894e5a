"""Choosing the match of a variant that makes its best example."""

from collections.abc import Sequence

from scip_spot.records import Box, Point

# What sets a variant apart may reach past its symbol's outline. This is a share of the outline's longer side.
MARGIN = 0.12


def best_example(outlines: Sequence[Sequence[Point]], visible: Sequence[float]) -> tuple[int, Box]:
    """The index of the match to box, and the box. A slanted match's box would take in its neighbours."""
    boxes = [_bounds(outline) for outline in outlines]
    best = max(range(len(boxes)), key=lambda k: round(visible[k] * _filled(outlines[k], boxes[k]), 1))
    x0, y0, x1, y1 = boxes[best]
    margin = MARGIN * max(x1 - x0, y1 - y0)
    return best, (max(x0 - margin, 0), max(y0 - margin, 0), x1 + margin, y1 + margin)


def _bounds(outline: Sequence[Point]) -> Box:
    xs, ys = zip(*outline, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _filled(outline: Sequence[Point], box: Box) -> float:
    """The share of the box that the outline covers."""
    edges = zip(outline, [*outline[1:], outline[0]], strict=True)
    area = abs(sum(x * v - y * u for (x, y), (u, v) in edges)) / 2
    return area / ((box[2] - box[0]) * (box[3] - box[1]))
