"""Reading lines of text from their ink, with the Tesseract engine in PyMuPDF. Its language data is optional."""

import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from scip_spot.drawings.mupdf_state import quiet
from scip_spot.drawings.pdf import MUPDF_ERRORS
from scip_spot.errors import UsageError

DEFAULT_LANGUAGE = "eng"
_LINE_PX = 36
_PITCH_PX = 80
_LINES_A_PAGE = 100


def read_lines(lines: Sequence[NDArray[np.uint8]], language: str) -> list[str] | None:
    """The words in each (height, width) picture of ink, or None if Tesseract is not installed."""
    try:
        folder = pymupdf.get_tessdata()
    except RuntimeError:
        return None
    installed = sorted(file.stem for file in Path(folder).glob("*.traineddata"))
    if not set(language.split("+")) <= set(installed):
        if language == DEFAULT_LANGUAGE:
            return None
        raise UsageError(f"Tesseract has no language {language!r}; install it, or choose from: {', '.join(installed)}")
    pages = (lines[first : first + _LINES_A_PAGE] for first in range(0, len(lines), _LINES_A_PAGE))
    try:
        return [words for page in pages for words in _read_page(page, language, folder)]
    except MUPDF_ERRORS as error:
        raise UsageError(f"Tesseract cannot use {language!r} in {folder} ({error}); install it again") from error


def _read_page(lines: Sequence[NDArray[np.uint8]], language: str, folder: str) -> list[str]:
    """The lines are set one under another at one height, since Tesseract is misled by rules and pictures."""
    widths = [max(1, round(line.shape[1] * _LINE_PX / len(line))) for line in lines]
    ink = np.zeros(((len(lines) + 1) * _PITCH_PX, max(widths) + 2 * _PITCH_PX), np.uint8)
    for k, (line, width) in enumerate(zip(lines, widths, strict=True), 1):
        how = cv2.INTER_AREA if len(line) > _LINE_PX else cv2.INTER_CUBIC
        top = k * _PITCH_PX - _LINE_PX // 2
        ink[top : top + _LINE_PX, _PITCH_PX : _PITCH_PX + width] = cv2.resize(
            line, (width, _LINE_PX), interpolation=how
        )
    grey = pymupdf.Pixmap(pymupdf.csGRAY, ink.shape[1], len(ink), np.invert(ink).tobytes(), False)
    pixmap = pymupdf.Pixmap(pymupdf.csRGB, grey)
    pixmap.set_dpi(300, 300)
    read: list[list[str]] = [[] for _ in lines]
    with quiet(), pymupdf.open("pdf", pixmap.pdfocr_tobytes(language=language, tessdata=folder)) as document:
        pitch = document[0].rect.height / (len(lines) + 1)
        for _, y0, _, y1, word, *_ in sorted(document[0].get_text("words")):
            read[min(max(round((y0 + y1) / 2 / pitch), 1), len(lines)) - 1].append(word)
    return [" ".join(words) if re.search(r"\w", "".join(words)) else "" for words in read]
