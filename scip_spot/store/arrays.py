"""Pages and models as .npz bytes, without loss and without pickles."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import cached_property
from typing import Any
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Magnifier, Page
from scip_spot.drawings.sparse import from_sparse, to_sparse
from scip_spot.drawings.strokes import Strokes
from scip_spot.records import Text

UNPACK_ERRORS = (BadZipFile, ZlibError, ValueError, KeyError, EOFError)


def pack(arrays: Mapping[str, NDArray[Any]], compressed: bool = False) -> bytes:
    stream = io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_page(page: Page) -> bytes:
    arrays = {
        "shape": np.array(page.ink.shape),
        **dict(zip(("inked", "runs"), to_sparse(page.ink), strict=True)),
        **dict(
            zip(("coloured", "hues"), to_sparse(np.empty(0, np.uint8) if page.hues is None else page.hues), strict=True)
        ),
        "most_zoom": np.array(page.magnifier.most_zoom if page.magnifier else 0, np.float64),
        "px_per_unit": np.array(page.px_per_unit, np.float64),
        "dpi": np.array([] if page.dpi is None else [page.dpi], np.float64),
        "markups": np.array(page.markups, np.str_),
        "texts": np.frombuffer(
            json.dumps([[text.words, text.box, text.direction] for text in page.texts]).encode(), np.uint8
        ),
    }
    if strokes := page.strokes:
        arrays |= {f"stroke_{each.name}": np.asarray(getattr(strokes, each.name)) for each in fields(Strokes)}
    return pack(arrays, True)


def unpack_page(data: bytes, file: str, number: int, original: Callable[[], Page] | None) -> Page:
    """`original` reads the page from its drawing, where that opens. It is called only to draw the page finer."""
    arrays = unpack(data)
    ink = from_sparse(arrays["inked"], arrays["runs"], arrays["shape"].tolist())
    texts = tuple(Text(words, tuple(box), tuple(along)) for words, box, along in json.loads(arrays["texts"].tobytes()))
    page = Page(
        file, number, ink, tuple(arrays["px_per_unit"].tolist()), next(iter(arrays["dpi"].tolist()), None), texts
    )
    if "markups" not in arrays:  # What follows is optional in the format.
        return page
    page = replace(page, markups=tuple(arrays["markups"].tolist()))
    if "stroke_points" in arrays:
        points, starts, widths, styles, size = (arrays[f"stroke_{each.name}"] for each in fields(Strokes))
        page = replace(page, strokes=Strokes(points, starts, widths, styles, tuple(size.tolist())))
    hues = from_sparse(arrays["coloured"], arrays["hues"], ink.shape) if len(arrays["hues"]) else None
    most_zoom = float(arrays["most_zoom"])
    return replace(page, hues=hues, magnifier=_LateMagnifier(most_zoom, original) if original and most_zoom else None)


class _LateMagnifier:
    """Opens the drawing only when a small symbol needs it."""

    def __init__(self, most_zoom: float, original: Callable[[], Page]) -> None:
        self.most_zoom, self._original = most_zoom, original

    @cached_property
    def _real(self) -> Magnifier | None:
        return self._original().magnifier

    def draw(self, zoom: float, window: tuple[int, int, int, int], line_px: float) -> tuple[NDArray[np.uint8], ...]:
        assert self._real is not None
        return self._real.draw(zoom, window, line_px)
