"""A coarse picture of a sheet's ink. It tells where a revision differs, once the earlier file is gone."""

import hashlib
import math
import sqlite3
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Box

DPI = 25
LEAST_STEP_PX, MOST_CELLS = 4, 1500  # along a cell's side, and along the page's
NOISE = 12  # of 255; a hairline through a cell adds twice as much
PLAIN = b"\x89PNG"  # how one that is not encrypted begins

Miniature = NDArray[np.uint8]


def shrink(page: Page, password: str | None) -> bytes:
    """The miniature as it is saved: a PNG, which for a drawing with a password is put in a PDF that needs it too."""
    step = max(LEAST_STEP_PX, (page.dpi or 0) / DPI, max(page.ink.shape) / MOST_CELLS)
    size = [math.ceil(side / step) for side in page.ink.shape[::-1]]
    png = cv2.imencode(".png", cv2.resize(page.ink, size, interpolation=cv2.INTER_AREA))[1].tobytes()
    if password is None:
        return png
    import pymupdf

    with pymupdf.open() as document:
        document.new_page()
        document.embfile_add("ink", png)
        key = _key(password)
        return bytes(document.tobytes(encryption=pymupdf.mupdf.PDF_ENCRYPT_AES_256, user_pw=key, owner_pw=key))


def save_miniature(database: sqlite3.Connection, sheet: int, saved: bytes) -> None:
    database.execute("REPLACE INTO miniatures VALUES (?, ?)", [sheet, saved])


def read_miniature(database: sqlite3.Connection, sheet: int, passwords: Iterable[str]) -> Miniature | None:
    """None if the sheet has none, or none that these passwords open."""
    row = database.execute("SELECT picture FROM miniatures WHERE sheet = ?", [sheet]).fetchone()
    png = row and (row["picture"] if row["picture"].startswith(PLAIN) else _unlocked(row["picture"], passwords))
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8) if png else None


def agreement(old: Miniature, new: Miniature) -> float:
    """The share of the inked cells of two miniatures of one shape that are alike."""
    inked = int(np.count_nonzero(np.maximum(old, new) > NOISE))
    return 1 - int(np.count_nonzero(differing(old, new))) / max(1, inked)


def differing(old: Miniature, new: Miniature) -> NDArray[np.bool_]:
    return np.asarray(cv2.absdiff(old, new) > NOISE)


def touches(cells: NDArray[np.bool_], box: Box, size: tuple[float, float]) -> bool:
    """Whether a box, on a page of that width and height, holds any of the cells."""
    corners = np.reshape(box, (2, 2)) * cells.shape[::-1] / size
    (x0, y0), (x1, y1) = np.floor(corners[0]).astype(int).clip(0), np.ceil(corners[1]).astype(int).clip(0)
    return bool(cells[y0:y1, x0:x1].any())


def _unlocked(locked: bytes, passwords: Iterable[str]) -> bytes | None:
    import pymupdf

    for password in passwords:
        with pymupdf.open("pdf", locked) as document:
            if document.authenticate(_key(password)):
                return bytes(document.embfile_get("ink"))
    return None


def _key(password: str) -> str:
    """PyMuPDF writes no password of over 40 characters."""
    return hashlib.sha256(password.encode(errors="replace")).hexdigest()[:40]
