"""Totals that must not mislead: after a cancelled search, a box drawn by hand, or a name typed otherwise."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import openpyxl
import pymupdf
import pytest
from projects import EMPTY, FIRST, SECOND, around, at, counts, draw, start, symbol

import scip_spot
from scip_spot import Example, Legend, Output, Project, UsageError

LOCKS = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "sesame"}


def cancel(project, after):
    def progress(step):
        if step.doing.startswith("Searching") and step.done == after:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        project.search(progress=progress, jobs=1)


def test_a_cancelled_search_leaves_the_earlier_total_or_one_marked_incomplete(project):
    before = project.result()
    cancel(project, after=1)
    assert project.result() == before
    project.add_symbol("other pump", 2, around(90, 40))
    project.search(jobs=1)
    project.remove_symbol(symbol(project, "other pump").id)
    cancel(project, after=0)
    assert [sheet.unsearched for sheet in project.state().sheets] == [(), ()]
    cancel(project, after=1)
    assert [page.searched for page in project.result().pages] == [True, False]
    project.export(Output(csv="out.csv", xlsx="out.xlsx", pdf="out.pdf"))
    cells = [str(cell) for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet.values for cell in row]
    for text in Path("out.csv").read_text("utf-8-sig"), " ".join(cells):
        assert "Incomplete, not searched: plan.pdf page 2" in text
    with pymupdf.open("out.pdf") as document:
        assert ["Incomplete" in page.get_text() for page in document] == [False, True]


def test_every_export_names_its_tag_filter(tmp_path):
    plan = draw(tmp_path / "plan.pdf", FIRST, texts=[("P1", 26, 20), ("P2", 76, 19), ("P3", 126, 20)])
    project = start(tmp_path / "job.review", plan)
    project.search(jobs=1)
    (marked,) = project.export(Output(pdf=tmp_path / "out.pdf"), tags="P1")
    scip_spot.find(project=project.path, tags="P1", output=Output(csv=tmp_path / "found.csv"))
    with pymupdf.open(marked) as document:
        texts = document[0].get_text(), project.table("csv", "P1").decode(), (tmp_path / "found.csv").read_text()
    assert all("only P1. Matches left out: 4" in " ".join(text.split()) for text in texts)


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_sheet_searched_alone_gives_what_it_does_among_all(tmp_path, is_stored):
    plan = draw(tmp_path / "plan.pdf", FIRST, SECOND, FIRST)
    if is_stored:
        scip_spot.index(plan, tmp_path / "store", jobs=1)
    project = start(tmp_path / "job.review", **({"store": tmp_path / "store"} if is_stored else {"drawings": plan}))
    project.add_symbol("valve", 2, around(130, 80))
    project.search(jobs=1)
    together = project.state()
    for sheet in together.sheets:
        project.search([sheet.id], jobs=1)
    assert replace(project.state(), revision=together.revision) == together


@pytest.mark.parametrize("box", [(28, 76, 32, 100), (14, 81, 38, 85), (34, 60, 38, 96)])
def test_a_box_that_lies_crosswise_or_off_centre_is_the_match_under_it(project, box):
    item = at(project, 30, 80)
    assert project.add_match(1, item.symbol, box) == item.id
    assert counts(project) == {"pump": 5, "valve": 3}


def test_a_box_beside_a_match_is_another_and_one_on_another_symbol_says_so(project):
    project.add_match(1, symbol(project, "valve").id, (36, 72, 52, 84))
    assert counts(project) == {"pump": 5, "valve": 4}
    project.add_match(1, symbol(project, "valve").id, (77, 18, 83, 42))
    assert (counts(project), project.state().undo) == ({"pump": 4, "valve": 5}, "Change a match of pump to valve")


def test_names_that_differ_in_capitals_spaces_or_accents_are_one(project):
    project.rename_symbol(1, "Pompe à eau")
    assert project.add_symbol(" POMPE  a\u0300 eau", 1, around(80, 30)) == 1
    with pytest.raises(UsageError, match="already a symbol 'Pompe à eau'"):
        project.rename_symbol(2, "pompe à eau")
    project.rename_symbol(2, "Valve")
    for name, x in ("East", 0), ("east", 50):
        project.add_zone(name, 1, [(x, 0), (x + 50, 0), (x + 50, 110), (x, 110)])
    assert counts(project) == {"Pompe à eau": 5, "Valve": 3}
    assert {item.zone for item in project.state().items} == {"East", None}


def legend(name, x, y, reach=11):
    return Legend("plan.pdf", 1, around(x, y, 15), (Example(name, "plan.pdf", 1, around(x, y, reach), to_scale=False),))


def test_a_legend_s_rows_keep_their_names_and_unread_rows_stay_apart(project):
    project = Project("legends.review", "plan.pdf")
    project.add_legend(legend("Row 1", 30, 30))
    project.add_legend(legend("Row 1", 30, 80))
    assert list(counts(project)) == ["Row 1", "Row 2"]
    project.rename_symbol(1, "pump")
    project.add_legend(legend("Row 1", 30, 30, reach=11.5))
    project.add_legend(legend("Row 1", 30, 80), ["valve"])
    assert [(each.id, each.name, len(each.examples)) for each in project.state().symbols] == [
        (1, "pump", 1),
        (2, "valve", 1),
    ]
    with pytest.raises(UsageError, match="only example"):
        project.add_legend(legend("Row 1", 30, 80), ["pump"])


def test_advice_is_kept_with_the_project_and_is_about_every_sheet(project):
    assert project.state().advice == ()
    project.add_symbol("bit", 1, (27, 77, 33, 83))
    project.search(jobs=1)
    advice = Project("job.review").state().advice
    assert ("bit", "small_example") in {(each.symbol, each.kind) for each in advice}
    project.search([2], jobs=1)
    assert scip_spot.find(project="job.review").advice == advice
    project.remove_symbol(symbol(project, "bit").id)
    assert "bit" not in {each.symbol for each in project.state().advice}


def test_a_symbol_keeps_its_colour_in_the_pdf_when_another_is_removed(project):
    colour = symbol(project, "valve").colour
    project.remove_symbol(symbol(project, "pump").id)
    with pymupdf.open(*project.export(Output(pdf="out.pdf"))) as document:
        page = document[0]
        (stroke,) = {tuple(mark.colors["stroke"]) for mark in page.annots()}
    assert symbol(project, "valve").colour == colour
    assert stroke == pytest.approx([part / 255 for part in bytes.fromhex(colour[1:])], abs=0.01)


def test_our_own_summary_page_is_no_sheet(project):
    project.export(Output(pdf="out.pdf", summary=True))
    assert [sheet.page for sheet in Project("out.review", "out.pdf").state().sheets] == [1, 2]


def test_nothing_of_a_protected_drawing_is_put_in_a_temporary_file(tmp_path, monkeypatch):
    plan = draw(tmp_path / "plan.pdf", FIRST, **LOCKS)
    project, said = start(tmp_path / "job.review", plan, password="sesame"), []
    draw(plan, [*FIRST[1:], ("pump", *EMPTY, 0)], **LOCKS)  # The pump's example is now only a picture in memory.
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path / "no such folder"))
        project.search(jobs=1)
        assert counts(project) == {"pump": 3, "valve": 2}
        assert all([project.table("csv"), project.table("xlsx"), project.symbol_files()["symbols.json"]])
    project.export(Output(csv=tmp_path / "out.csv", pdf=tmp_path / "out.pdf"), notice=said.append)
    assert len(said) == 1 and said[0].startswith("Not encrypted") and said[0].endswith("out.csv")
