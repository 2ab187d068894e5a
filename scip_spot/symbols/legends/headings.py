"""Whether a column of pictures is headed as a legend. Lengths are in letter heights."""

import re

from scip_spot.drawings.ocr import read_texts
from scip_spot.drawings.page import Page
from scip_spot.symbols.legends.facing import Facing
from scip_spot.symbols.legends.parts import Rect
from scip_spot.symbols.legends.recognising import TITLE

_ABOVE, _ASIDE = 12, 15  # room for a subheading and the columns' own; a heading may be centred over a wide frame
_MOST_READ = 4  # looks by OCR on one page
_OTHER_LIST = re.compile(r"note|key ?plan|revision", re.I)


class Headings:
    def __init__(self, page: Page) -> None:
        self._page, self._reads_left = page, _MOST_READ
        self._told = [text.box for text in page.texts if _is_title(text.words)]

    def is_under_one(self, facing: Facing, rect: Rect, letter: float) -> bool:
        """Whether live text heads what is in `rect`."""
        places = _places(facing, rect, letter)
        return any(place.gap(facing.rect(box)) < 0 for box in self._told for place in places)

    def reads_one(self, facing: Facing, rect: Rect, letter: float) -> bool:
        """The same by OCR, which is slow: ask about the likeliest columns first."""
        for place in _places(facing, rect, letter)[: self._reads_left]:
            self._reads_left -= 1
            if any(_is_title(text.words) for text in read_texts(self._page, facing.page_box(place))):
                return True
        return False


def _is_title(words: str) -> bool:
    return bool(TITLE.fullmatch(words)) and not _OTHER_LIST.search(words)


def _places(facing: Facing, rect: Rect, letter: float) -> list[Rect]:
    """Above it, and below it too where the page may be any way up."""
    x0, x1 = rect.x0 - _ASIDE * letter / 3, rect.x1 + _ASIDE * letter
    above, below = Rect(x0, rect.y0 - _ABOVE * letter, x1, rect.y0), Rect(x0, rect.y1, x1, rect.y1 + _ABOVE * letter)
    return [above] if facing.is_as_shown else [above, below]
