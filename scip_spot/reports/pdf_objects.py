"""Writing raw PDF objects. PyMuPDF's annotation calls slow down with every mark already on the page."""

from collections.abc import Iterable

import pymupdf


def add_object(document: pymupdf.Document, source: str, stream: bytes | None = None) -> int:
    """Add an object written in PDF syntax and return its number. `stream` is stored as given."""
    xref = document.get_new_xref()
    document.update_object(xref, source)
    if stream is not None:
        target = pymupdf.mupdf.pdf_specifics(document.this)
        reference = pymupdf.mupdf.pdf_new_indirect(target, xref, 0)
        # `Document.update_stream` would drop the /Filter of data that is already compressed.
        pymupdf.mupdf.pdf_update_stream(target, reference, pymupdf.mupdf.fz_new_buffer_from_copied_data(stream), 1)
    return xref


def text(value: str) -> str:
    """A PDF string. In hexadecimal, no character of it can be taken for syntax."""
    return f"<FEFF{value.encode('utf-16-be', 'replace').hex()}>"


def numbers(values: Iterable[float]) -> str:
    """PDF numbers, which may have no exponent."""
    return " ".join(f"{value:.3f}" for value in values)
