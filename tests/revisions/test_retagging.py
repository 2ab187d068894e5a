"""Tags that changed on symbols that did not."""

import csv
import json

import openpyxl
import pymupdf
from revising import USUAL, edited, found, write

import scip_spot


def lettered(path, texts):
    with pymupdf.open(write(path, USUAL)) as document:
        for k, words in texts.items():
            document[0].insert_text((USUAL[k].at.real + 10, USUAL[k].at.imag), words, fontsize=7)
        document.saveIncr()
    return str(path)


def test_a_changed_tag_is_in_every_output_and_no_quantity(tmp_path):
    printed = {0: "L1", 1: "F2", 2: "V3"}, {0: "L7", 1: "F2", 2: "V3", 3: "L4"}
    old, new = lettered(tmp_path / "old.pdf", printed[0]), lettered(tmp_path / "new.pdf", printed[1])
    del printed[1][2]  # The new search overlooks a tag that is still there.
    tags = [edited({k: {"tag": tag} for k, tag in each.items()}) for each in printed]
    files = {kind: tmp_path / f"changes.{kind}" for kind in ("pdf", "json", "csv", "xlsx")}
    results = found(old, tags[0]), found(new, tags[1])
    comparison = scip_spot.compare_results(old, new, *results, output=scip_spot.Output(**files))

    assert {(each.old_tag, each.tag) for each in comparison.retagged} == {("L1", "L7"), (None, "L4")}
    assert [(each.change, each.retagged) for each in comparison.quantities] == [(0, 2), (0, 0), (0, 0)]
    document = json.loads(files["json"].read_text())
    assert (document["changes"], [each["tag"] for each in document["retagged"]]) == ([], ["L7", "L4"])
    notes = ["lamp retagged from L1 to L7", "lamp retagged from nothing to L4"]
    rows = csv.DictReader(files["csv"].read_text("utf-8-sig").splitlines())
    assert [(row["kind"], row["status"], row["note"]) for row in rows] == [("retagged", "", note) for note in notes]
    book = openpyxl.load_workbook(files["xlsx"])
    assert (book["Changes"].max_row, book["Retagged"].max_row) == (1, 3)
    with pymupdf.open(files["pdf"]) as marked:
        assert [mark.info["content"] for mark in marked[0].annots()] == notes
