"""Short display lists for parts of a page, since MuPDF walks a whole list to draw any part of it."""

import pymupdf
from pymupdf import mupdf

_SIDES_PT = 32, 128, 512  # each is a whole part of the next, whose list its own is made from
_MARGIN = 0.25  # of a cell's side
_MOST_CELLS = 128  # of each size


class Cells:
    def __init__(self, content: pymupdf.DisplayList) -> None:
        self._content = content
        self._lists: dict[int, dict[tuple[int, int], pymupdf.DisplayList]] = {side: {} for side in _SIDES_PT}

    def list_for(self, clip: pymupdf.Rect) -> pymupdf.DisplayList:
        """A list that holds all that reaches into the clip, which is in points."""
        sides = [side for side in _SIDES_PT if max(clip.width, clip.height) <= 2 * _MARGIN * side]
        return self._list_at((clip.x0 + clip.x1) / 2, (clip.y0 + clip.y1) / 2, sides)

    def _list_at(self, x: float, y: float, sides: list[int]) -> pymupdf.DisplayList:
        if not sides:
            return self._content
        side, *larger = sides
        lists, cell = self._lists[side], (int(x // side), int(y // side))
        if (short := lists.pop(cell, None)) is None:
            starts, ends = ([(place + by) * side for place in cell] for by in (-_MARGIN, 1 + _MARGIN))
            short = _part_of(self._list_at(x, y, larger), mupdf.FzRect(*starts, *ends))
        lists[cell] = short
        if len(lists) > _MOST_CELLS:
            del lists[next(iter(lists))]
        return short


def _part_of(content: pymupdf.DisplayList, area: mupdf.FzRect) -> pymupdf.DisplayList:
    short = pymupdf.DisplayList(mupdf.FzDisplayList(content.this.fz_bound_display_list()))
    device = mupdf.fz_new_list_device(short.this)
    mupdf.fz_run_display_list(content.this, device, mupdf.FzMatrix(), area, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    return short
