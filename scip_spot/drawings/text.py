"""The text of a PDF page: live text, hidden or not, and the comments in which AutoCAD repeats its SHX lettering."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from scip_spot.drawings.optional_content import is_on_hidden_layer
from scip_spot.records import Box, Point, Text

SHX_AUTHOR = "AutoCAD SHX Text"
_WIDE_GAP = 0.6  # of the line's height; a space is about 0.25, or 0.5 in a typewriter font


def read_texts(
    page: pymupdf.Page, content: pymupdf.DisplayList, ink: NDArray[np.uint8] | None = None
) -> tuple[Text, ...]:
    """The texts centred on the displayed page. `content` is the page's, without annotations.

    AutoCAD's comments are on no layer. Given the page's `ink`, (height, width), those with no lettering are left out.
    """
    _, _, width, height = page.rect
    comments = (text for text in _comments(page) if ink is None or _is_lettered(text.box, ink, ink.shape[1] / width))
    # Lettering is sometimes drawn twice, to make it bold or to outline it.
    once = {(text.words, round(text.box[0]), round(text.box[1])): text for text in (*_runs(content), *comments)}
    return tuple(
        text
        for text in once.values()
        if 0 <= text.box[0] + text.box[2] <= 2 * width and 0 <= text.box[1] + text.box[3] <= 2 * height
    )


def annotations_of(page: pymupdf.Page) -> Iterator[mupdf.PdfObj]:
    """The page's annotations, read far faster than by `Page.annots`."""
    listed = mupdf.pdf_dict_gets(mupdf.pdf_page_from_fz_page(page.this).obj(), "Annots")
    return (mupdf.pdf_array_get(listed, k) for k in range(mupdf.pdf_array_len(listed)))


def to_display(page: pymupdf.Page) -> mupdf.FzMatrix:
    """The map from PDF space to the displayed page."""
    # `Page.transformation_matrix` drops box offsets and UserUnit on rotated pages.
    shown = mupdf.FzMatrix()
    mupdf.pdf_page_transform(mupdf.pdf_page_from_fz_page(page.this), mupdf.FzRect(), shown)
    return shown


def _runs(content: pymupdf.DisplayList) -> Iterator[Text]:
    found = pymupdf.TextPage(content.get_textpage(flags=mupdf.FZ_STEXT_CLIP))
    directions = _directions(found)
    for line, (first, *words) in groupby(found.extractWORDS(), itemgetter(5, 6)):
        direction, run = directions[line], [first]
        for word in words:
            if _is_apart(run[-1][:4], word[:4], direction):
                yield _joined(run, direction)
                run = []
            run.append(word)
        yield _joined(run, direction)


def _directions(found: pymupdf.TextPage) -> dict[tuple[int, int], Point]:
    """By block and line. `extractDICT` has them too, but takes five times as long."""
    directions = {}
    block, number = found.this.m_internal.first_block, 0
    while block:
        if block.type == mupdf.FZ_STEXT_BLOCK_TEXT:
            line, row = mupdf.FzStextBlock(block).begin().m_internal, 0
            while line:
                along = line.dir
                directions[number, row] = along.x, along.y
                line, row = line.next, row + 1
        block, number = block.next, number + 1
    return directions


def _is_apart(before: Box, after: Box, direction: Point) -> bool:
    along = int(abs(direction[1]) > abs(direction[0]))
    gap = max(after[along] - before[along + 2], before[along] - after[along + 2])
    return gap > _WIDE_GAP * min(box[3 - along] - box[1 - along] for box in (before, after))


def _joined(run: list[tuple[float, float, float, float, str]], direction: Point) -> Text:
    if len(run) == 1:
        return Text(run[0][4], run[0][:4], direction)
    x0, y0, x1, y1, words, *_ = zip(*run, strict=True)
    return Text(" ".join(words), (min(x0), min(y0), max(x1), max(y1)), direction)


def _is_lettered(box: Box, ink: NDArray[np.uint8], zoom: float) -> bool:
    """Letters spread both ways, unlike a line that passes through their place."""
    x0, y0, x1, y1 = (max(0, round(value * zoom)) for value in box)
    inked = ink[y0:y1, x0:x1] > 64
    return bool(inked.size and min(inked.any(axis=0).mean(), inked.any(axis=1).mean()) > 0.3)


def _comments(page: pymupdf.Page) -> Iterator[Text]:
    shown = to_display(page)
    for each in annotations_of(page):
        if mupdf.pdf_dict_get_text_string(each, mupdf.PDF_ENUM_NAME_T) != SHX_AUTHOR:
            continue
        words = " ".join(mupdf.pdf_dict_get_text_string(each, mupdf.PDF_ENUM_NAME_Contents).split())
        if words and not is_on_hidden_layer(page, each):
            rect = mupdf.fz_transform_rect(mupdf.pdf_dict_get_rect(each, mupdf.PDF_ENUM_NAME_Rect), shown)
            # A comment does not say which way its lettering runs.
            is_turned = len(words) > 2 and rect.y1 - rect.y0 > 1.2 * (rect.x1 - rect.x0)
            yield Text(words, (rect.x0, rect.y0, rect.x1, rect.y1), (0.0, -1.0) if is_turned else (1.0, 0.0))
