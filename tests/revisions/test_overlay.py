"""The overlay of all changed ink."""

import numpy as np
import pymupdf
import pytest
from revising import USUAL, edited, scan, write

import scip_spot

WALL = (400, 330), (470, 380)


def coloured(path, password=""):
    """The bounds of the red and of the green, in points, short of the border: a warped scan's does not quite fit."""
    with pymupdf.open(path) as document:
        assert bool(document.needs_pass) == bool(password)
        document.authenticate(password)
        pixmap = document[0].get_pixmap(dpi=144, clip=(0, 0, 495, 400))
    red, green, _ = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.h, pixmap.w, 3).astype(int).T
    places = (np.argwhere(more > 60) / 2 for more in (red - green, green - red))
    return [[*each.min(axis=0), *each.max(axis=0)] for each in places]


def revised(path, shift=0):
    with pymupdf.open(write(path, {"puts": edited({0: None}), "shift": shift})) as document:
        document[0].draw_line(*WALL)
        document.saveIncr()
    return path


@pytest.mark.parametrize(("shift", "is_scan"), [(0, False), (21 + 13j, False), (0, True)])
def test_only_changed_ink_is_coloured_symbol_or_not(tmp_path, shift, is_scan):
    old = write(tmp_path / "old.pdf", USUAL)
    old = scan(old, tmp_path / "old.png") if is_scan else old
    scip_spot.overlay(old, revised(tmp_path / "new.pdf", shift), tmp_path / "overlay.pdf")
    red, green = coloured(tmp_path / "overlay.pdf")
    assert red == pytest.approx(np.add((83, 83, 97, 97), (shift.real, shift.imag) * 2), abs=2)
    assert green == pytest.approx(np.ravel(WALL), abs=2)


def test_it_keeps_the_old_password_and_replaces_only_itself(tmp_path):
    with pymupdf.open(write(tmp_path / "open.pdf", USUAL)) as document:
        document.save(old := tmp_path / "old.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame")
    new, out = revised(tmp_path / "new.pdf"), tmp_path / "overlay.pdf"
    for _ in range(2):
        scip_spot.overlay(old, new, out, password="sesame")
    assert coloured(out, "sesame")[1] == pytest.approx(np.ravel(WALL), abs=2)
    with pytest.raises(scip_spot.OutputError, match="not an unchanged"):
        scip_spot.overlay(old, new, tmp_path / "open.pdf", password="sesame")
