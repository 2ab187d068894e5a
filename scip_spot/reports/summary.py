"""The summary page: each symbol's picture, colour and counts."""

import html
import zlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from scip_spot.drawings.seal import SUMMARY_KEY
from scip_spot.records import Result, SymbolResult
from scip_spot.reports.colours import Colour
from scip_spot.reports.mark import AUTHOR, PRINT_FLAG, id_prefix
from scip_spot.reports.omissions import omissions
from scip_spot.reports.pdf_objects import add_object, items, numbers, reference, set_annotations, text, text_at
from scip_spot.reports.thumbnails import SIDE_PX, thumbnail
from scip_spot.reports.wording import multipliers, writable

_PICTURE_SUBJECT = "Summary picture"
_LOCKED_FLAG = 128
_WIDTH, _HEIGHT = 595, 842
_LEFT, _RIGHT, _TOP, _ROW = 48, 547, 170, 42
_ROWS = 15
_NAME, _COUNT, _DOUBTFUL = (135, 385), (390, 460), (465, _RIGHT)
_MULTIPLIED_WIDTH = 75
_MOST_NAMED = 12  # sheets


def add_summary(document: pymupdf.Document, result: Result, colours: dict[str, Colour]) -> None:
    """Append the counts of one drawing's result, in place of an earlier summary of these symbols."""
    prefixes = [id_prefix(symbol.name) for symbol in result.symbols]
    while document.page_count > 1 and _is_replaced(reference(document, document[-1].xref), prefixes):
        mupdf.pdf_delete_page(mupdf.pdf_specifics(document.this), document.page_count - 1)
    parts = [result.symbols[start : start + _ROWS] for start in range(0, len(result.symbols), _ROWS)]
    first = document.page_count
    # Made apart, so that only our own fonts are cut down to the letters used.
    with pymupdf.open() as pages:
        for symbols in parts:
            _table(pages.new_page(width=_WIDTH, height=_HEIGHT), result, symbols, colours)
        pages.subset_fonts()
        with pymupdf.open("pdf", pages.tobytes(garbage=4, deflate=True)) as packed:
            document.insert_pdf(packed)
    for index, symbols in enumerate(parts, first):
        xref = document.page_xref(index)
        document.xref_set_key(xref, SUMMARY_KEY, text(" ".join(prefixes)))
        document.xref_set_key(xref, "CropBox", f"[0 0 {_WIDTH} {_HEIGHT}]")  # It would inherit the drawing's.
        document.xref_set_key(xref, "Rotate", "0")
        set_annotations(document, xref, [_picture(document, symbol, row) for row, symbol in enumerate(symbols)])


def _is_replaced(page: mupdf.PdfObj, prefixes: Sequence[str]) -> bool:
    """A summary stays if it lists another symbol, or someone has commented on it."""
    listed = set(text_at(page, SUMMARY_KEY).split())
    is_bare = all(text_at(each, "Subj") == _PICTURE_SUBJECT for each in items(page, "Annots"))
    return bool(listed) and listed <= set(prefixes) and is_bare


def _table(page: pymupdf.Page, result: Result, symbols: Sequence[SymbolResult], colours: dict[str, Colour]) -> None:
    searched = sum(each.searched for each in result.pages)
    about = f"{Path(result.pages[0].file).name}. Pages searched: {searched}."
    printed = [each.sheet_number for each in result.pages if each.searched and each.sheet_number]
    sheets = f"Sheets: {', '.join(printed[:_MOST_NAMED])}{', ...' * (len(printed) > _MOST_NAMED)}. " * bool(printed)
    sheets += f"Multiplied: {multipliers(result)}. Count is as drawn." * result.is_multiplied
    _write(page, (_LEFT, _RIGHT), _TOP + _ROWS * _ROW + 6, sheets, "color:#444")
    _write(page, (_LEFT, _RIGHT), 44, "Symbol counts", "font-size:20px;font-weight:bold")
    _write(page, (_LEFT, _RIGHT), 74, f"{about} Counted by {AUTHOR} on {date.today()}.", "color:#444", 16)
    _write(page, (_LEFT, _RIGHT), 90, " ".join(omissions(result)), "color:#b00000;font-weight:bold", 56)
    name, columns = _NAME, [(_COUNT, "Count", result.counts()), (_DOUBTFUL, "Doubtful", result.counts("doubtful"))]
    if result.is_multiplied:
        name = _NAME[0], _NAME[1] - _MULTIPLIED_WIDTH
        columns.insert(0, ((name[1] + 5, _NAME[1]), "Multiplied", result.quantities()))
    _write(page, name, _TOP - 22, "Symbol", "font-weight:bold")
    for span, title, _ in columns:
        _write(page, span, _TOP - 22, title, "font-weight:bold;text-align:right")
    page.draw_line((_LEFT, _TOP), (_RIGHT, _TOP), width=0.8)
    for row, symbol in enumerate(symbols):
        top = _TOP + row * _ROW
        page.draw_rect((102, top + 12, 120, top + 30), color=None, fill=colours[symbol.name])
        _write(page, name, top + 14, symbol.name, "")
        for k, (span, _, counts) in enumerate(columns):
            _write(page, span, top + 14, f"{counts[symbol.name]:,}", "text-align:right" + ";font-weight:bold" * (not k))
        page.draw_line((_LEFT, top + _ROW), (_RIGHT, top + _ROW), color=(0.8, 0.8, 0.8), width=0.4)


def _write(page: pymupdf.Page, span: tuple[int, int], top: int, words: str, style: str, height: int = 29) -> None:
    """Text in any script, shrunk to fit."""
    content = f'<div style="font-family:sans-serif;font-size:11px;{style}">{html.escape(writable(words))}</div>'
    page.insert_htmlbox((span[0], top, span[1], top + height), content)


def _picture(document: pymupdf.Document, symbol: SymbolResult, row: int) -> mupdf.PdfObj:
    """An annotation and not ink, so that a search of this PDF does not count the picture."""
    keys = f"/Width {SIDE_PX}/Height {SIDE_PX}/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
    image = add_object(document, f"<</Subtype/Image{keys}>>", zlib.compress(thumbnail(symbol).tobytes()))
    form = f"<</Type/XObject/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</Picture {image} 0 R>>>>>>"
    appearance = add_object(document, form, b"/Picture Do")
    top = _HEIGHT - _TOP - row * _ROW - 2
    source = (
        f"<</Type/Annot/Subtype/Stamp/F {PRINT_FLAG | _LOCKED_FLAG}/T({AUTHOR})/Subj({_PICTURE_SUBJECT})"
        f"/Rect[{numbers((_LEFT, top - 38, _LEFT + 38, top))}]/AP<</N {appearance} 0 R>>>>"
    )
    return reference(document, add_object(document, source))
