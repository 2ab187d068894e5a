"""The note at the top of a marked page that says what its marks leave out."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pymupdf
from pymupdf import mupdf

from scip_spot.reports.mark import AUTHOR, PRINT_FLAG, fingerprint, id_prefix, in_pdf_space
from scip_spot.reports.pdf_objects import add_object, items, numbers, reference, set_annotations, text, text_at

SUBJECT = "Left out of the count"
_SYMBOLS_KEY = "ScipSpotNote"
# In letter heights. The note is drawn in these units, and scaled to the page.
_PAGE_WIDTH, _LETTER_WIDTH, _LINE, _PADDING = 90, 0.6, 1.3, 0.6
_LETTERS_A_LINE = 110


@dataclass(frozen=True)
class Note:
    """`rect` is in PDF space. `width` and `height` are as displayed, in letter heights."""

    words: str
    lines: list[str]
    rect: tuple[float, float, float, float]
    width: float
    height: float

    @property
    def id(self) -> str:
        """It ends in a fingerprint, as a mark's does."""
        return f"{AUTHOR}-note-{fingerprint([self.words], [])}"

    @property
    def letter(self) -> float:
        """The height of a letter in PDF space."""
        return float(np.abs(np.subtract(self.rect[2:], self.rect[:2])).max() / max(self.width, self.height))


def lay_out_note(page: pymupdf.Page, sentences: Sequence[str]) -> Note:
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, _LETTERS_A_LINE)]
    width, height = max(map(len, lines)) * _LETTER_WIDTH + 2 * _PADDING, len(lines) * _LINE + 2 * _PADDING
    size = _PAGE_WIDTH, _PAGE_WIDTH * page.rect.height / page.rect.width
    return Note(" ".join(sentences), lines, in_pdf_space(page, size, (1, 0.5, 1 + width, 0.5 + height)), width, height)


def renew_note(document: pymupdf.Document, number: int, sentences: Sequence[str], symbols: Iterable[str]) -> None:
    """Put the note, if there is anything to say, in place of an earlier one about these symbols."""
    page, prefixes = document[number - 1], set(map(id_prefix, symbols))
    before = items(reference(document, page.xref), "Annots")
    after = [each for each in before if not _is_outdated(each, prefixes, before)]
    if sentences:
        after.append(_annotation(document, page, lay_out_note(page, sentences), prefixes))
    if sentences or len(after) < len(before):
        set_annotations(document, page.xref, after)


def _is_outdated(annotation: mupdf.PdfObj, prefixes: set[str], others: Iterable[mupdf.PdfObj]) -> bool:
    """A note stays if it concerns another symbol, or someone has edited or answered it."""
    listed = set(text_at(annotation, _SYMBOLS_KEY).split())
    return (
        bool(listed)
        and listed <= prefixes
        and text_at(annotation, "NM").endswith(fingerprint([text_at(annotation, "Contents")], []))
        and mupdf.pdf_to_num(annotation) not in {mupdf.pdf_to_num(mupdf.pdf_dict_gets(each, "IRT")) for each in others}
    )


def _annotation(document: pymupdf.Document, page: pymupdf.Page, note: Note, prefixes: set[str]) -> mupdf.PdfObj:
    shown = "".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj T* " for line in note.lines)
    first = numbers((_PADDING, note.height - _PADDING - 1))
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier-Bold/Encoding/WinAnsiEncoding>>"
    appearance = add_object(
        document,
        f"<</Type/XObject/Subtype/Form/BBox[0 0 {numbers((note.width, note.height))}]"
        f"/Matrix[{numbers(pymupdf.Matrix(page.rotation)[:])}]/Resources<</Font<</Note{font}>>>>>>",
        f"1 g 0.8 0 0 RG 0.15 w 0 0 {numbers((note.width, note.height))} re B "
        f"BT 0.8 0 0 rg /Note 1 Tf {_LINE} TL {first} Td {shown}ET".encode(),
    )
    source = (
        f"<</Type/Annot/Subtype/FreeText/P {page.xref} 0 R/F {PRINT_FLAG}/Rect[{numbers(note.rect)}]"
        f"/Rotate {page.rotation}/DA(0.8 0 0 rg /Cour {note.letter:.2f} Tf)/AP<</N {appearance} 0 R>>/NM({note.id})"
        f"/T({AUTHOR})/Subj({SUBJECT})/Contents{text(note.words)}/{_SYMBOLS_KEY}{text(' '.join(sorted(prefixes)))}>>"
    )
    return reference(document, add_object(document, source))
