"""Reading and writing raw PDF objects. PyMuPDF's annotation calls slow down with every mark already on the page."""

from collections.abc import Iterable

import pymupdf
from pymupdf import mupdf


def add_object(document: pymupdf.Document, source: str, stream: bytes | None = None) -> int:
    """Add an object written in PDF syntax and return its number. `stream` is stored as given."""
    xref = document.get_new_xref()
    document.update_object(xref, source)
    if stream is not None:
        # `Document.update_stream` would drop the /Filter of data that is already compressed.
        data = mupdf.fz_new_buffer_from_copied_data(stream)
        mupdf.pdf_update_stream(mupdf.pdf_specifics(document.this), reference(document, xref), data, 1)
    return xref


def text(value: str) -> str:
    """A PDF string. In hexadecimal, no character of it can be taken for syntax."""
    if value.isascii() and value.isprintable():
        return f"<{value.encode().hex()}>"
    return f"<FEFF{value.encode('utf-16-be', 'replace').hex()}>"


def numbers(values: Iterable[float]) -> str:
    """PDF numbers, which may have no exponent."""
    return " ".join(f"{value:.3f}" for value in values)


def reference(document: pymupdf.Document, xref: int) -> mupdf.PdfObj:
    """The object of that number."""
    return mupdf.pdf_new_indirect(mupdf.pdf_specifics(document.this), xref, 0)


def items(parent: mupdf.PdfObj, path: str) -> list[mupdf.PdfObj]:
    """The items of the array at a path of keys; none if it is absent."""
    array = mupdf.pdf_dict_getp(parent, path)
    return [mupdf.pdf_array_get(array, index) for index in range(mupdf.pdf_array_len(array))]


def numbers_at(parent: mupdf.PdfObj, path: str) -> list[float]:
    """The numbers of the array at a path of keys; none if it is absent."""
    array = mupdf.pdf_dict_getp(parent, path)
    return [mupdf.pdf_array_get_real(array, index) for index in range(mupdf.pdf_array_len(array))]


def text_at(parent: mupdf.PdfObj, key: str) -> str:
    """The string under a key; empty if it is absent."""
    return str(mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(parent, key)))


def set_annotations(document: pymupdf.Document, page_xref: int, annotations: Iterable[mupdf.PdfObj]) -> None:
    """Give the page a new array, because several pages may share the old one."""
    array = mupdf.pdf_new_array(mupdf.pdf_specifics(document.this), 1)
    for annotation in annotations:
        mupdf.pdf_array_push(array, annotation)
    mupdf.pdf_dict_puts(reference(document, page_xref), "Annots", array)
