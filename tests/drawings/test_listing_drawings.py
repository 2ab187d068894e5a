from pathlib import Path

import numpy as np
import pymupdf
import pytest

from scip_spot.drawings.files import list_drawings
from scip_spot.errors import DrawingError
from scip_spot.reports.pdf import write_pdf


def test_folders_are_expanded_in_sheet_order_and_each_file_counts_once(tmp_path):
    for name in ("E10.pdf", "e2.PDF", "E1.tif", "notes.txt", "._E1.tif"):
        (tmp_path / name).touch()
    (tmp_path / "old.pdf").mkdir()
    files, skipped = list_drawings([tmp_path, f"{tmp_path}/./E1.tif", "missing.pdf"])
    assert [Path(file).name for file in files] == ["E1.tif", "e2.PDF", "E10.pdf", "missing.pdf"]
    assert skipped == []


def test_our_outputs_are_skipped_unless_named(tmp_path):
    ours, resaved, plan = (str(tmp_path / name) for name in ("a.pdf", "b.pdf", "plan.png"))
    write_pdf(np.ones((9, 9)), [], [], Path(ours))
    pymupdf.open(ours).save(resaved)
    with pytest.raises(DrawingError, match="only annotated outputs"):
        list_drawings([tmp_path])
    Path(plan).touch()
    assert list_drawings([tmp_path]) == ([plan], [ours, resaved])
    assert list_drawings([tmp_path, ours]) == ([plan, ours], [resaved])


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(DrawingError, match="holds no PDF"):
        list_drawings([tmp_path])
