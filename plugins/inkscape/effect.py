"""Extensions > Find Symbol. It runs in Inkscape's own Python, so it imports nothing of scip-spot and calls it."""

from __future__ import annotations

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import inkex
from outlines import MARKER, add_layer, is_outline
from programs import find, installed_command
from resolution import choose_zoom
from scene import Scene
from selection import is_marker, lone_rectangle

HOW = "Select one symbol, or draw a rectangle over one and leave it selected."
EXAMPLE_MARGIN_PX = 3
LARGEST_SHARE = 0.9  # of the drawing's width and height


class FindSymbol(inkex.EffectExtension):
    """Outline every occurrence of the selected symbol, on a new layer."""

    def add_arguments(self, pars: ArgumentParser) -> None:
        pars.add_argument("--name", default="Symbol")
        pars.add_argument("--rectangle", choices=["auto", "marker", "symbol"], default="auto")
        pars.add_argument("--sizes", default="0.5-2")
        pars.add_argument("--angles", default="any")
        pars.add_argument("--mirror", type=inkex.Boolean, default=True)

    def effect(self) -> None:
        selected = list(self.svg.selection.values())
        if not selected:
            raise inkex.AbortExtension(f"Nothing is selected. {HOW}")
        selected = [element for element in selected if not is_outline(element)]
        if not selected:
            raise inkex.AbortExtension(f"Only outlines of an earlier search are selected. {HOW}")
        command = installed_command()
        try:
            with TemporaryDirectory(prefix="scip-spot-") as folder:
                self._search(command, selected, Path(folder))
        except OSError as error:
            raise inkex.AbortExtension(f"Temporary files cannot be used ({error}). Check for free space.") from error

    def _search(self, command: str, selected: list[inkex.BaseElement], folder: Path) -> None:
        rectangle = lone_rectangle(selected)
        # Inkscape hands over a temporary copy, and rewrites relative links to suit it.
        scene = Scene(self.svg, rectangle, folder, Path(self.options.input_file).parent)
        mode = self.options.rectangle
        marked = rectangle is not None and (is_marker(scene) if mode == "auto" else mode == "marker")
        ids = [element.get("id") for element in (selected if rectangle is None else [rectangle])]

        box = scene.rectangle_box if marked else scene.bounds(ids)
        if box is None or scene.extent is None or max(box.size) <= 0:
            raise inkex.AbortExtension(f"The selection is hidden or empty. {HOW}")
        if box.width >= LARGEST_SHARE * scene.extent.width and box.height >= LARGEST_SHARE * scene.extent.height:
            raise inkex.AbortExtension(f"The selection is as large as the whole drawing. {HOW}")
        zoom = choose_zoom(box, scene.extent, scene.scan_zoom(box), marked)

        if marked:
            scene.leave_out(ids)
            drawing = example = scene.export("drawing.pdf", scene.extent, zoom)
        else:
            drawing = scene.export("drawing.pdf", scene.extent, zoom)
            # On a page of its own, the example has none of the lines that cross it in the drawing.
            scene.keep_only(ids)
            example = scene.export("example.pdf", box, zoom)
        flags = [f"--sizes={self.options.sizes.strip() or '0.5-2'}", f"--angles={self.options.angles}"]
        if not self.options.mirror:
            flags.append("--no-mirror")
        place = example.place(box, 0 if marked else EXAMPLE_MARGIN_PX)
        result = find(command, [drawing.file, f"--symbol=symbol={place}", *flags], folder)

        if result["matches"]:
            if rectangle is not None:
                rectangle.set(MARKER, "true" if marked else None)
            add_layer(self.svg, self.options.name, result["matches"], drawing.to_document)
        else:
            self.msg("Nothing was found, so no layer was added.")
        for advice in result["advice"]:
            self.msg(advice["message"])
