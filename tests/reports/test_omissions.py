"""Whoever is sent one export alone can tell what it leaves out."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pymupdf
import pytest
from reporting import drawing, found, listed, write

from scip_spot import PageResult
from scip_spot.drawings.inputs import Opener, choose_pages
from scip_spot.records import LEGEND
from scip_spot.reports.omissions import omissions

EVERY = {kind: f"out.{kind}" for kind in ("pdf", "json", "csv", "xlsx", "xfdf")}
DOORS = ("door", 1, 10), ("door", 1, 40)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawing("plan.pdf")


def filtered(file="plan.pdf", pattern="D1*"):
    result = found(file, *DOORS)
    first, second = result.pages
    pages = replace(first, matches=first.matches[:1], filtered=first.matches[1:]), second
    return replace(result, pages=pages, tags=(pattern,))


def incomplete():
    result = found("plan.pdf", *DOORS, pages=[1])
    return replace(result, pages=(*result.pages, PageResult("plan.pdf", 2, False, reason="cut short")))


def notes(file="out.pdf"):
    kinds = [pymupdf.PDF_ANNOT_FREE_TEXT]
    return [(page.number + 1, note.info["content"]) for page in pymupdf.open(file) for note in page.annots(kinds)]


def csv_rows():
    return list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize(
    ("make", "sentence", "page", "note"),
    [
        (filtered, "Filtered by tag: only D1*. Matches left out: 1.", 1, None),
        (incomplete, "Incomplete, not searched: plan.pdf page 2.", 2, "Incomplete: this page was not searched."),
    ],
)
def test_every_format_says_it(make, sentence, page, note):
    write(result := make(), **EVERY, summary=True)
    assert json.loads(Path("out.json").read_text())["omissions"] == [sentence]
    assert [row["note"] for row in csv_rows()] == [sentence, ""][: len(result.matches)]
    assert list(openpyxl.load_workbook("out.xlsx")["Left out"].values) == [(sentence,)]
    assert notes()[0] == (page, note or sentence)
    assert sentence in " ".join(pymupdf.open("out.pdf")[-1].get_text().split()).replace("ﬁ", "fi")
    assert ElementTree.parse("out.xfdf").findtext("{*}annots/{*}freetext/{*}contents") == (note or sentence)


def test_a_whole_result_says_nothing():
    write(found("plan.pdf", *DOORS), **EVERY)
    assert "note" not in csv_rows()[0] and not notes()
    assert "Left out" not in openpyxl.load_workbook("out.xlsx")


def test_a_csv_with_no_match_still_says_it_and_can_be_written_again():
    for _ in range(2):
        write(replace(found("plan.pdf"), tags=("X",)), csv="out.csv")
    assert [(row["status"], row["note"][:15]) for row in csv_rows()] == [("", "Filtered by tag")]


def test_pages_not_chosen_and_exclusions_are_named_but_not_a_legend():
    result = found("plan.pdf", *DOORS, pages=[1])
    taken = (replace(match, zone=zone) for match, zone in zip(result.matches, ("Detail A", LEGEND), strict=True))
    page = replace(result.pages[0], matches=(), excluded=tuple(taken))
    assert omissions(replace(result, pages=(page,), unchosen=tuple(("plan.pdf", k) for k in (2, 3, 4, 7)))) == [
        "Not chosen, so not searched: plan.pdf page 2-4, 7.",
        "Matches excluded: 1 (Detail A).",
    ]


def test_marking_again_renews_a_note_only_of_the_same_symbols():
    write(filtered(), pdf="first.pdf")
    write(found("first.pdf", symbols=["pump"]), pdf="other.pdf")
    write(found("first.pdf", *DOORS), pdf="whole.pdf")
    assert (len(notes("other.pdf")), notes("whole.pdf"), len(listed("whole.pdf"))) == (2, [], 2)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_note_reads_upright_at_the_top_and_stays_text(rotation):
    with pymupdf.open() as document:
        for _ in range(2):
            document.new_page(width=300, height=200).set_rotation(rotation)
        document.save("turned.pdf")
    write(filtered("turned.pdf", r") Tj \ <"), pdf="out.pdf")
    page = pymupdf.open("out.pdf")[1]
    [line] = page.get_text("dict")["blocks"][0]["lines"]
    assert r") Tj \ <" in line["spans"][0]["text"]
    assert np.allclose(pymupdf.Point(line["dir"]) * pymupdf.Matrix(rotation), (1, 0), atol=1e-3)
    assert (pymupdf.Rect(line["bbox"]) * page.rotation_matrix).y1 < page.rect.height / 10


def test_our_summary_page_is_no_drawing():
    write(found("plan.pdf", *DOORS), pdf="out.pdf", summary=True)
    holder = Opener(None).probe("out.pdf", "out.pdf")
    assert (holder.page_count, choose_pages(None, [holder])) == (3, {holder: [1, 2]})
    assert holder.read(1).ink.any() and not holder.read(3).ink.any()
