"""`overlay`: all the ink of two revisions, one on the other, coloured where it differs."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from scip_spot.drawings.inputs import Input, Opener, as_list, choose_pages
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.provenance import provenance
from scip_spot.drawings.seal import CATALOG_KEY, seal
from scip_spot.errors import DrawingError
from scip_spot.progress import Progress, ignore
from scip_spot.records import Source
from scip_spot.reports.delivery import Delivery
from scip_spot.reports.wording import writable
from scip_spot.revisions.aligning import Overlay
from scip_spot.revisions.changed_ink import changed_ink
from scip_spot.revisions.sides import Revision, keep_pages, open_revisions, pair_revisions

_KEY = "Red is only on the old sheet, and green only on the new."
_CAPTION_PT = 30
_LONGEST_PT = 3400  # for a picture whose pixels say nothing of its size on paper


def overlay(
    old: Source | Iterable[Source],
    new: Source | Iterable[Source],
    out: str | PathLike[str],
    *,
    force: bool = False,
    pages: Iterable[int] | None = None,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> None:
    """Write a PDF with a page for each pair of sheets: removed ink red, added ink green, and the rest grey.

    It needs no symbols. The arguments are as for `compare`. If a drawing has a password, so has the PDF.
    """
    before, after = open_revisions(as_list(old), as_list(new), Opener(password, ask_password), notice)
    holders = [*after.holders.values(), *before.holders.values()]
    chosen = None if pages is None else set().union(*choose_pages(pages, holders).values())
    delivery = Delivery([out], [*before.sources, *after.sources], force)
    pairing = pair_revisions(before, after, progress)
    if chosen is not None:
        pairing = keep_pages(before, after, pairing, chosen)
    pairs = sorted(pairing.overlays, key=lambda pair: after.sheets.index(pair.new.name))
    if not pairs:
        raise DrawingError("no sheet can be aligned with one of the other revision, so there is no overlay to draw")
    left = [f"{name} (old)" for name in before.sheets if all(pair.old.name != name for pair in pairs)]
    left += [f"{name} (new)" for name in after.sheets if all(pair.new.name != name for pair in pairs)]
    with pymupdf.open() as document:
        for done, pair in enumerate(pairs):
            progress(
                Progress(f"Overlaying {Path(pair.new.name.file).name} page {pair.new.name.page}", done, len(pairs))
            )
            with within_memory(*pair.new.name):
                _add_page(document, pair, before, after, len(left))
        document.xref_set_key(document.pdf_catalog(), CATALOG_KEY, "true")
        content = document.tobytes(deflate=True, **_encryption(holders))

    def write(staged: Path) -> None:
        staged.write_bytes(content)
        seal(staged, provenance(holders[0].source))

    with delivery:
        delivery.attempt(out, write)
    if left:
        notice(f"Not in the overlay, for want of a partner that aligns: {', '.join(left)}")
    delivery.report(None, notice)


def _add_page(document: pymupdf.Document, pair: Overlay, before: Revision, after: Revision, left_out: int) -> None:
    old, new = pair.old.name, pair.new.name
    with before.holders[old.file].open() as earlier, after.holders[new.file].open() as later:
        picture = changed_ink(pair, earlier, later)
    shape = np.array(pair.new.shape[::-1])
    width, height = shape * min(72 / (pair.new.dpi or 72), _LONGEST_PT / shape.max())
    page = document.new_page(width=width, height=height + _CAPTION_PT)
    page.insert_image((0, 0, width, height), stream=_png(picture), keep_proportion=False)
    names = f"{Path(old.file).name} page {old.page} under {Path(new.file).name} page {new.page}."
    lines = [writable(names), _KEY + (f" Sheets with no partner, not shown: {left_out}." if left_out else "")]
    page.insert_text((8, height + 12), lines, fontsize=8)


def _png(picture: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def _encryption(holders: Sequence[Input]) -> dict[str, Any]:
    """With the first password that any of the drawings needs."""
    secret = next((holder.password for holder in holders if holder.protected), None)
    method = pymupdf.mupdf.PDF_ENCRYPT_AES_256
    return {"encryption": method, "user_pw": secret, "owner_pw": secret} if secret else {}
