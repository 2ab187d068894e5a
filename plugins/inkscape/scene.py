"""A working copy of the document, which Inkscape measures and exports.

Inkscape does the measuring because inkex knows little of text, clones, style sheets and viewports. Boxes are in its px.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

import inkex
from lxml import etree
from outlines import earlier_markers, earlier_outlines
from programs import inkscape
from resolution import SEARCH_DPI

PT_PER_PX = 72 / 96
MARGIN_PT = 12
RULER = 1000  # user units
UNSEEN = "display:none;stroke:none;filter:none"
PLAIN = "display:inline;opacity:1;stroke:none;filter:none"


class Export(NamedTuple):
    """A PDF of one page."""

    file: str
    from_px: inkex.Transform  # to points on the page
    to_document: inkex.Transform  # from points on the page to the root's user units

    def place(self, box: inkex.BoundingBox, margin_px: float) -> str:
        """The box as `--symbol` takes it. The margin is in searched pixels."""
        margin = margin_px * 72 / SEARCH_DPI
        x0, y0 = self.from_px.apply_to_point(box.minimum)
        x1, y1 = self.from_px.apply_to_point(box.maximum)
        return f"{self.file}@1:{x0 - margin:.3f},{y0 - margin:.3f},{x1 + margin:.3f},{y1 + margin:.3f}"


class Scene:
    """All that the document shows, on or off its pages, without the outlines and markers of earlier searches."""

    def __init__(
        self, svg: inkex.SvgDocumentElement, rectangle: inkex.Rectangle | None, folder: Path, home: Path
    ) -> None:
        """`folder` takes temporary files, and relative links start from `home`."""
        self._folder = folder
        self._root = root = copy.deepcopy(svg)
        self._paper = next(iter(root.xpath("sodipodi:namedview/@pagecolor")), "#ffffff")
        for element in [*earlier_outlines(root), *root.xpath("sodipodi:namedview")]:
            element.getparent().remove(element)
        content = list(root)
        self._art = _add(root, "g", id="scip-spot-art")
        self._art.extend(content)
        self._by_id = {element.attrib["id"]: element for element in root.xpath("//*[@id]")}
        rectangle_id = None if rectangle is None else rectangle.get("id")
        self.rectangle = self._by_id.get(rectangle_id)
        self.leave_out(earlier_markers(svg) - {rectangle_id})

        # An example is an upright box, so the drawing is turned to suit a turned rectangle.
        pose = inkex.Transform() if rectangle is None else rectangle.composed_transform()
        self._turn = inkex.Transform(rotate=45 - (math.degrees(math.atan2(pose.b, pose.a)) + 45) % 90)
        self._art.attrib["transform"] = _matrix(self._turn)
        self.shown = list(_shown(self._art))
        self._images = [element for element in self.shown if isinstance(element, inkex.Image)]
        for image in self._images:
            _fix_link(image, home)

        self._boxes = self._measure()
        ruler = self._boxes["scip-spot-ruler"]
        self._to_px = inkex.Transform((ruler.width / RULER, 0, 0, ruler.height / RULER, ruler.left, ruler.top))
        self.extent = self._boxes.get("scip-spot-art")
        self.rectangle_box = self._boxes.get("scip-spot-rectangle")  # without its stroke

    def bounds(self, ids: Iterable[str]) -> inkex.BoundingBox | None:
        """The box around those objects, strokes included."""
        boxes = [self._boxes[name] for name in ids if name in self._boxes]
        return sum(boxes[1:], boxes[0]) if boxes else None

    def scan_zoom(self, box: inkex.BoundingBox) -> float:
        """Pixels per px of the finest image under the middle of the box, or 0."""
        zooms = [0.0]
        for number, image in enumerate(self._images):
            placed, pixels = self.bounds([image.get("id")]), self._boxes.get(f"scip-spot-pixels-{number}")
            if placed is None or pixels is None or box.center_x not in placed.x or box.center_y not in placed.y:
                continue
            columns, rows = pixels.width / self._to_px.a, pixels.height / self._to_px.d
            pose = self._to_px @ image.composed_transform()
            width = image.to_dimensionless(image.get("width", "0")) or columns
            height = image.to_dimensionless(image.get("height", "0")) or rows
            zooms += [columns / width / math.hypot(pose.a, pose.b), rows / height / math.hypot(pose.c, pose.d)]
        return max(zooms)

    def leave_out(self, ids: Iterable[str]) -> None:
        for name in ids:
            self._by_id[name].getparent().remove(self._by_id[name])

    def keep_only(self, ids: Iterable[str]) -> None:
        """Everything else becomes a definition, which is not drawn but which clones can still refer to."""
        kept = {self._by_id[name] for name in ids}
        parents = {parent for element in kept for parent in element.iterancestors()} - {self._root}
        definitions = _add(self._root, "defs")
        for parent in parents - kept:
            definitions.extend([child for child in parent if child not in kept and child not in parents])

    def export(self, file: str, box: inkex.BoundingBox, zoom: float) -> Export:
        """Write a PDF of what is in the box, scaled so that scip-spot reads it at that zoom.

        In a PDF, unlike a PNG, scip-spot can widen the hairlines of CAD drawings.
        """
        scale = zoom * 72 / SEARCH_DPI
        from_px = inkex.Transform((scale, 0, 0, scale, MARGIN_PT - box.left * scale, MARGIN_PT - box.top * scale))
        to_page = from_px @ self._to_px @ self._turn
        # The root's size and viewBox stay, since percentages refer to them. The paper sets the page's size.
        page_to_root = -self._to_px @ inkex.Transform(scale=1 / PT_PER_PX)
        self._art.attrib["transform"] = _matrix(page_to_root @ to_page)
        width, height = (str(math.ceil(side * scale) + 2 * MARGIN_PT) for side in box.size)
        style = f"{PLAIN};fill:{self._paper}"
        paper = _add(self._root, "rect", width=width, height=height, style=style, transform=_matrix(page_to_root))
        self._root.insert(0, paper)
        self._inkscape("--export-area-drawing", "--export-text-to-path", f"--export-filename={file}")
        self._root.remove(paper)
        return Export(file, from_px, -to_page)

    def _measure(self) -> dict[str, inkex.BoundingBox]:
        """Boxes by id. Hidden probes give the root's units, each image's pixels and the rectangle's outline."""
        probes = [_add(self._root, "rect", id="scip-spot-ruler", width=str(RULER), height=str(RULER), style=UNSEEN)]
        for number, image in enumerate(self._images):
            # With no stated size, an image takes one user unit a pixel.
            probes.append(_add(self._root, "image", id=f"scip-spot-pixels-{number}", style=UNSEEN))
            probes[-1].set("xlink:href", _link(image))
        if self.rectangle is not None and self.rectangle in self.shown:
            shape = {name: self.rectangle.attrib.get(name, "0") for name in ("x", "y", "width", "height")}
            probes.append(_add(self.rectangle.getparent(), "rect", id="scip-spot-rectangle", style=UNSEEN, **shape))
            probes[-1].attrib["transform"] = _matrix(self.rectangle.transform)
        wanted = {element.get("id") for element in [self._art, *self.shown, *probes]}
        boxes = {}
        for line in self._inkscape("--query-all").splitlines():
            name, *numbers = line.rsplit(",", 4)
            if name in wanted:
                x, y, width, height = map(float, numbers)
                boxes[name] = inkex.BoundingBox((x, x + width), (y, y + height))
        for probe in probes:
            probe.getparent().remove(probe)
        if "scip-spot-ruler" not in boxes:
            raise inkex.AbortExtension("Inkscape could not measure the document. Save it, reopen it and try again.")
        return boxes

    def _inkscape(self, *arguments: str) -> str:
        (self._folder / "scene.svg").write_bytes(etree.tostring(self._root))
        return inkscape([*arguments, "scene.svg"], self._folder)


def _add(parent: inkex.BaseElement, tag: str, **attributes: str) -> inkex.BaseElement:
    return etree.SubElement(parent, inkex.addNS(tag, "svg"), attributes)


def _matrix(transform: inkex.Transform) -> str:
    """In full precision, where inkex writes six digits."""
    return f"matrix({','.join(map(repr, transform.to_hexad()))})"


def _shown(parent: inkex.BaseElement) -> Iterator[inkex.BaseElement]:
    """The objects and groups that are not hidden, from the bottom up."""
    for child in parent.iterchildren("{http://www.w3.org/2000/svg}*"):
        hidden = "display:none" in child.attrib.get("style", "").replace(" ", "") or child.get("display") == "none"
        if not hidden and child.TAG not in ("defs", "symbol", "clipPath", "mask", "marker", "pattern", "metadata"):
            yield child
            yield from _shown(child)


def _link(image: inkex.Image) -> str:
    return image.get("xlink:href") or image.get("href") or ""


def _fix_link(image: inkex.Image, home: Path) -> None:
    """Make a link to a file absolute, since the copy is saved elsewhere."""
    link = _link(image)
    if link.startswith("data:") or not link:
        return
    path = url2pathname(urlparse(link).path)
    for file in (home / path, home / link, Path(image.get("sodipodi:absref", ""))):
        if file.is_file():
            image.attrib.pop("href", None)
            image.set("xlink:href", file.resolve().as_uri())
            return
    raise inkex.AbortExtension(f"The linked image {Path(path).name} is missing. Mend its link, embed it or hide it.")
