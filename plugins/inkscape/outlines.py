"""The layer of outlines that a search adds, and recognising those of earlier searches."""

from __future__ import annotations

import math
from typing import Any

import inkex

STATUS = "data-scip-spot-status"  # on each outline
LAYER = "data-scip-spot-layer"
MARKER = "data-scip-spot-marker"  # on a rectangle that has marked an example
COLOURS = ("#e6194b", "#0072b2", "#009e73", "#911eb4", "#00a5b5", "#f032e6")
DOUBTFUL_COLOUR = "#f59e00"
STROKE_SHARE = 0.04  # of the outline's mean side


def is_outline(element: inkex.BaseElement) -> bool:
    return element.get(STATUS) is not None


def earlier_outlines(svg: inkex.SvgDocumentElement) -> list[inkex.BaseElement]:
    """Not their layers, since the user may have gone on to draw in one."""
    return svg.xpath(f"//*[@{STATUS}]")


def earlier_markers(svg: inkex.SvgDocumentElement) -> set[str]:
    """The ids of the rectangles that marked the examples of earlier searches."""
    return set(svg.xpath(f"//svg:rect[@{MARKER}]/@id"))


def add_layer(
    svg: inkex.SvgDocumentElement, name: str, matches: list[dict[str, Any]], to_document: inkex.Transform
) -> None:
    """Add a top layer with one path a match. `to_document` takes the matches' points to the root's user units."""
    name = " ".join("".join(letter if letter.isprintable() else " " for letter in name).split()) or "Symbol"
    colour = COLOURS[len(svg.xpath(f"//*[@{LAYER}]")) % len(COLOURS)]
    count = sum(match["status"] == "match" for match in matches)
    label = f"{name}: {count} {'match' if count == 1 else 'matches'}"
    if count < len(matches):
        label += f", {len(matches) - count} doubtful"
    layer = svg.add(inkex.Layer.new(label))
    layer.set(LAYER, "true")
    for match in matches:
        doubtful = match["status"] != "match"
        points = [tuple(to_document.apply_to_point(point)) for point in match["polygon"]]
        outline = layer.add(inkex.PathElement())
        # inkex would round to six digits, which shows far from the origin.
        outline.attrib["d"] = "M " + " L ".join(f"{x:.10g},{y:.10g}" for x, y in points) + " Z"
        outline.set("style", _style(points, DOUBTFUL_COLOUR if doubtful else colour, doubtful))
        outline.set(STATUS, match["status"])
        outline.label = f"{name} ({'doubtful, ' if doubtful else ''}score {match['score']:.2f})"


def _style(points: list[tuple[float, ...]], colour: str, dashed: bool) -> str:
    perimeter = sum(math.dist(points[at - 1], point) for at, point in enumerate(points))
    width = STROKE_SHARE * perimeter / 4
    dashes = f"{3 * width:.4g},{2 * width:.4g}" if dashed else "none"
    return f"fill:none;stroke:{colour};stroke-width:{width:.4g};stroke-linejoin:round;stroke-dasharray:{dashes}"
