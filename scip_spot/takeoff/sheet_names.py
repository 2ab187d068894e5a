"""Giving a page its sheet's number and title, and counting nothing in its title block."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scip_spot.drawings.page import Page
from scip_spot.records import TITLE_BLOCK, Box, PageResult, Text, Zone
from scip_spot.takeoff.match_lines import match_line_labels
from scip_spot.takeoff.sheet_fields import read_fields
from scip_spot.takeoff.title_blocks import page_size, title_block
from scip_spot.takeoff.zones import corners, zone_page

_STRIP = 0.16  # of the sheet, along its right side or its foot
_LEAST_SHEET_MM, _LEAST_SHEET_PX = 270, 2000  # the longer side; less is a cutting
_ZERO = re.compile(r"(?<=\d)[Oo]|(?<=\d[.-])[Oo]|(?<=[A-Z][.-])O(?=\d)")


def name_page(result: PageResult, page: Page, reads_ink: bool) -> PageResult:
    block = title_block(page) if result.matches or reads_ink else None  # Nothing else needs it.
    number, title = read_name(page, block, reads_ink)
    zones = [Zone(TITLE_BLOCK, corners(block), excluded=True)] if block else []
    return replace(
        zone_page(result, zones), sheet_number=number, sheet_title=title, match_lines=match_line_labels(page.texts)
    )


def sheet_names(pages: Sequence[PageResult]) -> dict[tuple[str, int], str]:
    """What tables call each file and page: its number, and its place too where that is missing or not its alone."""
    uses, names = Counter(page.sheet_number for page in pages), {}
    for page in pages:
        number, place = page.sheet_number, f"{page.file} page {page.page}"
        names[page.file, page.page] = place if not number else number if uses[number] == 1 else f"{number} ({place})"
    return names


def read_name(page: Page, block: Box | None, reads_ink: bool) -> tuple[str | None, str | None]:
    """The sheet's number and title, from live text, or failing that and if it `reads_ink`, by OCR."""
    number, title = read_fields(page.texts, page_size(page))
    if number or not reads_ink:
        return number, title
    from scip_spot.drawings.ocr import read_texts

    texts: list[Text] = []
    for box in [block] if block else _strips(page):
        texts += read_texts(page, box)
        read = read_fields([replace(text, words=_as_printed(text.words)) for text in texts], page_size(page))
        if read[0]:
            return read[0], title or read[1]
        title = title or read[1]
    return None, title


def _strips(page: Page) -> Iterator[Box]:
    """Where a title block with no rules round it may be."""
    longer, (width, height) = max(page.ink.shape), page_size(page)
    if longer / page.dpi * 25.4 >= _LEAST_SHEET_MM if page.dpi else longer >= _LEAST_SHEET_PX:
        yield (1 - _STRIP) * width, 0.4 * height, width, height
        yield width / 2, (1 - _STRIP) * height, (1 - _STRIP) * width, height


def _as_printed(words: str) -> str:
    """OCR takes a zero for the letter O."""
    return words if " " in words else _ZERO.sub("0", words)
