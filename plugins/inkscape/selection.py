"""Telling a rectangle drawn over a symbol from one that is the symbol."""

from __future__ import annotations

from itertools import takewhile

import inkex
from outlines import MARKER
from scene import Scene

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon", "text", "use", "image")
# One copy may be a second marker.
LEAST_COPIES = 2


def lone_rectangle(selected: list[inkex.BaseElement]) -> inkex.Rectangle | None:
    """The selected rectangle, if nothing else is selected but images."""
    others = [element for element in selected if not isinstance(element, inkex.Image)]
    return others[0] if len(others) == 1 and isinstance(others[0], inkex.Rectangle) else None


def is_marker(scene: Scene) -> bool:
    """A marker lies over a scan or around other objects, and is not repeated about the drawing."""
    rectangle, box = scene.rectangle, scene.rectangle_box
    if rectangle is None or box is None:
        return False
    if rectangle.get(MARKER):
        return True
    shapes = [shape for shape in scene.shown if shape.TAG in SHAPES]
    if sum(_is_copy(shape, rectangle) for shape in shapes) >= LEAST_COPIES:
        return False
    # What is drawn later lies on top, as a label does in its box.
    beneath = (scene.bounds([shape.get("id")]) for shape in takewhile(lambda shape: shape is not rectangle, shapes))
    return scene.scan_zoom(box) > 0 or any(other is not None and _encloses(box, other) for other in beneath)


def _is_copy(shape: inkex.BaseElement, rectangle: inkex.Rectangle) -> bool:
    if isinstance(shape, inkex.Use):
        return shape.get("xlink:href", shape.get("href")) == f"#{rectangle.get('id')}"
    alike = all(shape.attrib.get(name) == rectangle.attrib.get(name) for name in ("width", "height", "style"))
    return alike and shape.tag == rectangle.tag and shape is not rectangle


def _encloses(outer: inkex.BoundingBox, inner: inkex.BoundingBox) -> bool:
    return outer.left < inner.left and inner.right < outer.right and outer.top < inner.top < inner.bottom < outer.bottom
