"""An SVG as a vector PDF. Typst converts it, since MuPDF ignores style sheets, hiding, clipping and dashes."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast
from xml.etree import ElementTree

import typst

from scip_spot.drawings.drawing import damaged
from scip_spot.errors import DrawingError

# The fonts are for lettering whose own is not installed.
_PAGE = b"""
#set page(width: auto, height: auto, margin: 0pt)
#set text(font: ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"))
#scale(float(sys.inputs.zoom) * 100%, reflow: true, image(bytes(sys.inputs.svg), format: "svg"))
"""
_NUMBER = r"-?\d*\.?\d+(?:[eE][-+]?\d+)?"
_PHYSICAL_UNITS = ("pt", "pc", "mm", "cm", "in")
# Typst would paint these black or not at all. draw.io writes every colour as a pair for light and dark screens.
_COLOUR = r"(?:[^(),]|\([^()]*\))+"
_COLOUR_PAIR = re.compile(rf"light-dark\(({_COLOUR}),{_COLOUR}\)")
_VARIABLE = re.compile(r"(fill|stroke|opacity|display|visibility)\W+var\(")

_fonts = cache(typst.Fonts)


def svg_to_pdf(file: str) -> bytes:
    """One page of the SVG's size, which is in points if it has no physical unit. Nothing that it links to is read."""
    try:
        root = ElementTree.fromstring(Path(file).read_bytes())
        _complete_size(root)
        zoom = 1 if root.get("width", "").strip().endswith(_PHYSICAL_UNITS) else 96 / 72
        inputs = {"svg": _COLOUR_PAIR.sub(r"\1", ElementTree.tostring(root, "unicode")), "zoom": str(zoom)}
        if _VARIABLE.search(inputs["svg"]):
            raise DrawingError(f"{file}: it is painted with CSS variables, which are not read; export it as PDF or PNG")
        # Typst reads no file outside its root.
        with TemporaryDirectory(prefix="scip-spot-") as nothing:
            return cast(bytes, typst.Compiler(root=nothing, font_paths=_fonts(), sys_inputs=inputs).compile(_PAGE))
    except (ElementTree.ParseError, LookupError, typst.TypstError) as error:
        if "linked image" in str(error):
            raise DrawingError(f"{file}: it links to an image, which is not read; embed or hide that") from error
        raise damaged(file, error) from error


def _complete_size(root: ElementTree.Element) -> None:
    """A browser takes a side that is not given from the shape of the viewBox."""
    box = re.findall(_NUMBER, root.get("viewBox", ""))[2:]
    width, height = (re.fullmatch(rf"\s*({_NUMBER})([a-z]*)\s*", root.get(side, "")) for side in ("width", "height"))
    if len(box) == 2 and min(map(float, box)) > 0:
        aspect = float(box[0]) / float(box[1])
        if width and not height:
            root.set("height", f"{float(width[1]) / aspect}{width[2]}")
        if height and not width:
            root.set("width", f"{float(height[1]) * aspect}{height[2]}")
