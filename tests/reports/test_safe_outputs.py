from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image

from scip_spot.errors import OutputError
from scip_spot.reports.atomic import Staging, check_outputs
from scip_spot.reports.pdf import write_pdf

BLANK = np.ones((9, 9))


def test_outputs_appear_together(tmp_path):
    first, second = tmp_path / "a.json", tmp_path / "new" / "b.pdf"
    first.write_text("old")
    with Staging(force=True) as staging:
        staging.stage(first).write_text("new")
        write_pdf(BLANK, [], [], staging.stage(second))
        assert (first.read_text(), second.exists()) == ("old", False)
    assert first.read_text() == "new"
    assert sorted(tmp_path.rglob("*")) == [first, second.parent, second]


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), Staging() as staging:
        staging.stage(tmp_path / "new" / "deep" / "a.json").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_failed_move_undoes_the_earlier_ones(tmp_path, monkeypatch):
    replace = Path.replace

    def locked(self, target):
        if target.name == "c":
            raise PermissionError(13, "in use")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", locked)
    (tmp_path / "a").write_text("old")
    with pytest.raises(OutputError, match=r"c: cannot be written \(in use\)"), Staging(force=True) as staging:
        for name in "abc":
            staging.stage(tmp_path / name).write_text("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


def test_only_our_unchanged_pdf_is_replaced(tmp_path):
    out = tmp_path / "out.pdf"
    write_pdf(BLANK, [], [], out)
    check_outputs([out])
    ours = out.read_bytes()
    with pymupdf.open(out) as document:
        document[0].add_text_annot((1, 1), "checked")
        document.saveIncr()
        rewritten = document.tobytes()
    for changed in (out.read_bytes(), rewritten, ours.replace(b"/Scan", b"/Scam")):
        out.write_bytes(changed)
        with pytest.raises(OutputError, match="not an unchanged scip-spot output"):
            check_outputs([out])


def test_an_input_is_refused_under_any_name(tmp_path):
    write_pdf(BLANK, [], [], tmp_path / "in.pdf")
    (tmp_path / "link.pdf").symlink_to(tmp_path / "in.pdf")
    with pytest.raises(OutputError, match="this is an input"):
        check_outputs([tmp_path / "link.pdf"], [tmp_path / "in.pdf"])


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a.pdf", "a.pdf"], "two outputs"),
        (["."], "a folder"),
        (["scan.png/a.pdf"], "not a folder"),
        (["scan.png"], "the file exists"),
    ],
)
def test_impossible_outputs_are_refused(tmp_path, names, cause):
    Image.new("L", (9, 9)).save(tmp_path / "scan.png")
    with pytest.raises(OutputError, match=cause):
        check_outputs([tmp_path / name for name in names])
