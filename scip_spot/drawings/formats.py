"""Telling a file's format from its first bytes, since extensions are often wrong."""

from pathlib import Path
from typing import Literal

from scip_spot.errors import DrawingError

Format = Literal["PDF", "PNG", "JPEG", "TIFF", "SVG"]

DRAWING_SUFFIXES = frozenset({".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff"})
EXAMPLE_SUFFIXES = DRAWING_SUFFIXES | {".svg"}


def format_of(file: str | Path) -> Format | None:
    """The file's format, or None where it is not one that can be read."""
    try:
        with open(file, "rb") as stream:
            head = stream.read(4096)
    except FileNotFoundError:
        raise DrawingError(f"{file}: no such file; check the path") from None
    except OSError as error:
        raise DrawingError(f"{file}: cannot be opened ({error.strerror}); give a file that you may read") from None
    if head.startswith(b"\x89PNG"):
        return "PNG"
    if head.startswith(b"\xff\xd8"):
        return "JPEG"
    if head.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        return "TIFF"
    if b"%PDF-" in head[:1024]:
        return "PDF"
    if b"<svg" in head and b"<html" not in head.lower():
        return "SVG"
    return None
