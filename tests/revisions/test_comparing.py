"""Whole comparisons, with their searches and their files."""

import csv
import json
import shutil

import numpy as np
import openpyxl
import pymupdf
import pytest
from revising import USUAL, Put, compared, edited, examples, found, replot, scan, write

import scip_spot
from scip_spot.cli.main import main

REVISED = edited({4: None}, Put("lamp", 430 + 360j))
BOTH = [("added", "match", "lamp"), ("removed", "match", "flag")]


@pytest.fixture
def old(tmp_path):
    return write(tmp_path / "old.pdf", USUAL)


@pytest.fixture
def new(tmp_path):
    return write(tmp_path / "new.pdf", REVISED)


def kinds(comparison):
    return sorted((each.kind, each.status, each.symbol) for each in comparison.changes)


def flags(file):
    return [f"--symbol={each.name}={file}@1:{','.join(map(str, each.box))}" for each in examples(file)]


def test_a_plot_at_a_third_of_the_size_and_turned_is_searched_at_that_size(old, new, tmp_path):
    comparison = scip_spot.compare(old, replot(new, tmp_path / "small.pdf", 1 / 3, 90), examples(old), jobs=1)
    assert kinds(comparison) == BOTH
    alignment = comparison.sheets[0].alignment
    assert (alignment.scale, alignment.rotation) == pytest.approx((1 / 3, 90), rel=0.005)
    assert np.dot(alignment.matrix, (90, 185, 1)) == pytest.approx((235 / 3, 30), abs=0.1)
    removed = next(each for each in comparison.changes if each.kind == "removed")
    assert np.reshape(removed.box, (2, 2)).mean(axis=0) == pytest.approx((235 / 3, 30), abs=0.3)


def test_examples_may_be_boxed_on_the_new_revision(old, new, tmp_path):
    large = replot(old, tmp_path / "large.pdf", 2.8)
    assert kinds(scip_spot.compare(large, new, examples(new), jobs=1)) == BOTH


def test_changes_on_a_scan_with_no_dpi_are_certain(old, new, tmp_path):
    assert kinds(scip_spot.compare(old, scan(new, tmp_path / "scan.png"), examples(old), jobs=1)) == BOTH


def test_only_the_old_revision_is_searched_beside_a_reviewed_one(old, new):
    reviewed = found(new, [*REVISED[1:-1]])
    comparison = scip_spot.compare(old, new, examples(old), reviewed=reviewed, jobs=1)
    assert kinds(comparison) == BOTH[1:]
    assert comparison.quantities[0].new == 3


def test_a_locked_drawing_equals_itself(old, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pymupdf.open(old) as document:
        document.save("locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="word", owner_pw="word")
    assert main(["compare", "locked.pdf", "./locked.pdf", *flags("locked.pdf"), "--password", "word"]) == 0
    assert ["Total", "12", "12", *"00000"] in [line.split() for line in capsys.readouterr().out.splitlines()]
    with pymupdf.open("locked.compared.pdf") as marked:
        assert marked.needs_pass


def test_an_unreadable_file_fails_the_run_and_the_rest_is_compared(old, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder, file in (("a", old), ("b", new)):
        (tmp_path / folder).mkdir()
        shutil.copy(file, tmp_path / folder)
    (tmp_path / "b/torn.pdf").write_text("torn")
    assert main(["compare", "a", "b", *flags("a/old.pdf"), "-o", "out", "--json", "out.json", "-j1"]) == 1
    assert "b/torn.pdf page 1: not compared" in capsys.readouterr().out
    written = json.loads((tmp_path / "out.json").read_text())
    assert [sheet["outcome"] for sheet in written["sheets"]] == ["compared", "not searched"]
    assert sorted((each["kind"], each["status"], each["symbol"]) for each in written["changes"]) == BOTH
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["new.compared.pdf"]


@pytest.mark.parametrize("out", ["old.pdf", "new.pdf", "notes.pdf"])
def test_no_input_or_stranger_is_overwritten(old, new, tmp_path, out):
    shutil.copy(old, tmp_path / "notes.pdf")
    before = (tmp_path / out).read_bytes()
    assert main(["compare", old, new, *flags(old), "-o", str(tmp_path / out)]) == 1
    assert (tmp_path / out).read_bytes() == before


def test_the_files_show_every_change_and_may_be_written_again(tmp_path):
    revised = edited({0: None, 5: {"at": 215 + 190j}, 6: {"name": "valve"}}, Put("lamp", 430 + 360j, tag="=1+1"))
    sheets = [revised, {"puts": USUAL[:1], "plan": 1}]
    output = scip_spot.Output(*(tmp_path / f"out.{suffix}" for suffix in ("pdf", "json", "csv", "xlsx")))
    compared(tmp_path, [USUAL], sheets, output=output)
    # The marked copy is the new revision now, so its marks must be replaced and not doubled.
    old, marked = str(tmp_path / "old.pdf"), shutil.copy(output.pdf, str(tmp_path / "marked.pdf"))
    scip_spot.compare_results(old, marked, found(old, USUAL), found(marked, *sheets), output=output)

    with pymupdf.open(output.pdf) as document:
        layers = {xref: layer["name"] for xref, layer in document.get_ocgs().items()}
        marks = [[(mark.info["subject"], layers[mark.get_oc()]) for mark in page.annots()] for page in document]
        red, green, blue = document[0].get_pixmap().pixel(90, 90)
    assert sorted(marks[0]) == [
        *[("Added lamp", "Added"), ("Moved valve", "Moved")],
        *[("Removed lamp", "Removed"), ("Replaced valve", "Replaced")],
    ]
    assert marks[1] == [("Not compared", "Not compared")]
    assert red > max(green, blue) + 50

    with open(output.csv, encoding="utf-8-sig", newline="") as stream:
        rows = [(row["kind"], row["tag"]) for row in csv.DictReader(stream)]
    assert rows == [("removed", ""), ("replaced", ""), ("moved", ""), ("added", "'=1+1"), ("no partner", "")]
    book = openpyxl.load_workbook(output.xlsx)
    assert list(book["Quantities"].values)[1] == ("lamp", 4, 3, -1, 1, 1, 0, 1, 0, 0, 0, 1)
    assert (book["Changes"]["D5"].value, book["Changes"]["D5"].data_type) == ("=1+1", "s")
    assert [row[4] for row in book["Sheets"].values] == ["outcome", "compared", "no partner"]


def test_a_chosen_page_is_compared_with_its_partner_wherever_that_is(tmp_path):
    old = write(tmp_path / "old.pdf", USUAL, {"puts": USUAL, "plan": 1})
    swapped = write(tmp_path / "new.pdf", {"puts": REVISED, "plan": 1}, REVISED)
    comparison = scip_spot.compare(old, swapped, examples(old), pages=[2], jobs=1)
    assert [(pair.old.page, pair.new.page, pair.outcome) for pair in comparison.sheets] == [(1, 2, "compared")]
    assert kinds(comparison) == BOTH


def test_a_protected_old_revision_is_not_shown_in_a_copy_that_nobody_named(old, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pymupdf.open(old).save("secret.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="user", owner_pw="owner")
    command = ["compare", "secret.pdf", str(new), *flags(old), "--password", "user", "--jobs", "1"]
    assert main(command) == 2 and not list(tmp_path.glob("*.compared.pdf"))
    assert main([*command, "-o", "changes.pdf"]) == 0
    assert "password-protected secret.pdf: changes.pdf" in capsys.readouterr().err
