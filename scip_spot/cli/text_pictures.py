"""Small pictures made of characters."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

COLUMNS, LINES = 16, 8  # a square, as a character is twice as high as wide
ACROSS = 4  # pictures fit in 80 columns
BLANK_BRAILLE = 0x2800
# The bit of each dot in a character's cell.
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_ASCII_BITS, _ASCII = np.array([[1], [2]]), ' ".#'
_INKED = 0.25  # of the darkest dot, where two lines may meet; a thin line between two dots must stay


def picture_rows(pictures: Sequence[tuple[str, NDArray[Any]]]) -> Iterator[str]:
    """The lines of labelled pictures for stdout, a few across, each row after an empty line."""
    for start in range(0, len(pictures), ACROSS):
        columns = []
        for label, picture in pictures[start : start + ACROSS]:
            top, *rest = text_picture(picture, sys.stdout.encoding or "utf-8")
            columns.append([f"{label} {top}", *(f"{' ' * len(label)} {line}" for line in rest)])
        yield ""
        yield from filter(None, ("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def text_picture(picture: NDArray[Any], encoding: str) -> list[str]:
    """A grey or RGB picture as LINES of COLUMNS: in braille, or more coarsely in ASCII if the encoding has none."""
    has_braille = bool(chr(BLANK_BRAILLE).encode(encoding, "ignore").decode(encoding))
    bits = _BRAILLE_BITS if has_braille else _ASCII_BITS
    down, across = bits.shape
    ink = Image.fromarray(255 - np.atleast_3d(picture).min(axis=2))
    # The border keeps a very long, thin symbol from shrinking to no dots at all.
    ink = ImageOps.expand(ink.crop(ink.point(lambda tone: tone > 64).getbbox()), 1 + max(ink.size) // 32)
    dots = np.asarray(ImageOps.pad(ink, (COLUMNS * across, LINES * down), Image.Resampling.BOX))
    cells = (dots > _INKED * dots.max()).reshape(LINES, down, COLUMNS, across)
    codes = (cells * bits[:, None]).sum(axis=(1, 3)).tolist()
    return ["".join(chr(BLANK_BRAILLE + c) if has_braille and c else _ASCII[c] for c in line) for line in codes]
