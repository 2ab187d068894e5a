"""Exports, folders of symbols and `find --project`."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pymupdf
import pytest
from PIL import Image
from projects import EMPTY, FIRST, SECOND, around, at, counts, draw, symbol

import scip_spot
from scip_spot import Example, Output, OutputError, Project, UsageError
from scip_spot.cli.main import main
from scip_spot.run import searching


@pytest.fixture
def reviewed(project):
    project.decide([at(project, 80, 30).id], "rejected")
    project.decide([at(project, 130, 30).id], "accepted")
    project.add_match(project.state().sheets[0].id, symbol(project, "valve").id, around(*EMPTY))
    return project


def test_exports_hold_the_decisions_and_invent_no_score(reviewed):
    reviewed.export(Output(pdf="out.pdf", csv="out.csv", xlsx="out.xlsx", json="out.json"))
    with pymupdf.open("out.pdf") as document:
        marks = [(mark.info["content"], mark.colors["stroke"]) for page in document for mark in page.annots()]
    assert len(marks) == 8 and sum("accepted by a reviewer" in text for text, _ in marks) == 1
    colour = [value / 255 for value in bytes.fromhex(symbol(reviewed, "valve").colour[1:])]
    assert dict(marks)["valve: added by a reviewer"] == pytest.approx(colour, abs=0.01)
    book = openpyxl.load_workbook("out.xlsx")
    assert [row[1:3] for row in book["Totals"].values][1:] == [("pump", 4), ("valve", 4)]
    titles, *cells = book["Matches"].values
    for rows in (
        list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())),
        [dict(zip(titles, row, strict=True)) for row in cells],
        json.loads(Path("out.json").read_text(), parse_constant=pytest.fail)["matches"],
    ):
        assert len(rows) == 8
        assert sorted((row["decision"], bool(row["score"])) for row in rows if row.get("decision")) == [
            ("accepted", True),
            ("added", False),
        ]


def test_exports_say_what_was_not_searched(project):
    first = project.state().sheets[0].id
    project.remove_symbol(symbol(project, "valve").id)
    project.add_symbol("cock", first, around(30, 80))
    project.search([first], jobs=1)
    project.export(Output(pdf="out.pdf", xlsx="out.xlsx"))
    totals = [row[1:] for row in openpyxl.load_workbook("out.xlsx")["Totals"].values]
    assert totals[1:] == [("pump", 5, 0, 3, 2), ("cock", 2, 0, 2, "not searched")]
    with pymupdf.open("out.pdf") as document:
        assert ["not searched for every symbol" in page.get_text() for page in document] == [False, True]


@pytest.mark.parametrize("name", ["job.review", "plan.pdf"])
def test_no_output_replaces_the_project_or_a_drawing(project, name):
    with pytest.raises(OutputError, match="input"):
        project.export(Output(csv=name, force=True))
    with pytest.raises(OutputError, match="input"):
        scip_spot.find(project="job.review", output=Output(csv=name, force=True))


def test_the_command_gives_the_reviewed_counts_without_searching(reviewed, monkeypatch, capsys):
    monkeypatch.setattr(searching, "Search", None)
    assert main(["find", "--project", "job.review"]) == 0
    assert [line.split()[:2] for line in capsys.readouterr().out.splitlines() if "pump" in line] == [["pump", "4"]]
    assert Path("plan.spotted.pdf").exists()
    assert scip_spot.find(project="job.review") == reviewed.result()
    assert scip_spot.find(project="job.review", pages=[1], region=(0, 60, 160, 110)).counts() == {"pump": 0, "valve": 3}


def test_find_searches_a_new_drawing_and_leaves_the_project_as_it_is(reviewed):
    draw("new.pdf", SECOND)
    before = Path("job.review").read_bytes()
    assert scip_spot.find("new.pdf", project="job.review", jobs=1).counts() == {"pump": 2, "valve": 1}
    assert scip_spot.find(".", project="job.review", jobs=1).counts() == {"pump": 6, "valve": 5}
    assert Path("job.review").read_bytes() == before


def test_find_refuses_what_a_project_cannot_honour(project):
    for options in ({"examples": [Example("a", "plan.pdf")]}, {"skip_layers": ["A"]}, {"project": "none.review"}):
        with pytest.raises(UsageError):
            scip_spot.find(**{"project": "job.review"} | options)
    assert not Path("none.review").exists()


def test_exported_symbols_stand_alone_and_give_the_same_counts(project, tmp_path):
    project.rename_symbol(symbol(project, "pump").id, '../CON: "Pümp" 1/2')
    project.use_as_example(at(project, 80, 30).id)
    project.search(jobs=1)
    project.export_symbols("symbols")
    boxed = [Example(each.name, "plan.pdf", 1, own.box) for each in project.state().symbols for own in each.examples]
    folder = Path(shutil.move("symbols", tmp_path / "elsewhere"))
    names = ["01-CON-Pümp-1-2.png", "02-CON-Pümp-1-2.png", "03-valve.png", "symbols.json"]
    learnt = [name.replace(".png", ".npz") for name in names[:3]]
    assert sorted(file.name for file in folder.iterdir()) == sorted(names + learnt)
    with Image.open(folder / names[0]) as picture:
        assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    examples = scip_spot.read_symbols(folder).examples
    assert scip_spot.find("plan.pdf", examples, jobs=1).matches == scip_spot.find("plan.pdf", boxed, jobs=1).matches
    result = scip_spot.find(draw("other.pdf", SECOND, FIRST), examples, jobs=1)
    assert result.counts() == counts(project) == {'../CON: "Pümp" 1/2': 5, "valve": 3}
    assert all(each.sizes == pytest.approx((0.5, 2), rel=0.01) for each in result.symbols)
    with pytest.raises(OutputError, match="not empty"):
        project.export_symbols(folder)


def test_a_folder_finds_the_same_on_a_sheet_whatever_else_is_searched(project):
    project.export_symbols("symbols")
    boxed = [Example(each.name, "plan.pdf", 1, own.box) for each in project.state().symbols for own in each.examples]
    examples, other = scip_spot.read_symbols("symbols").examples, draw("other.pdf", SECOND)
    alone = scip_spot.find(other, examples, jobs=1).matches
    assert alone and alone == scip_spot.find(["plan.pdf", other], examples, jobs=1).pages[-1].matches
    assert alone == scip_spot.find(other, boxed, jobs=1).matches


def test_an_edited_picture_is_used_as_it_is(project):
    project.export_symbols("symbols")
    shutil.copy("symbols/02-valve.png", "symbols/01-pump.png")
    assert [bool(example.origin) for example in scip_spot.read_symbols("symbols").examples] == [False, True]


def test_symbols_are_written_without_a_project_and_imported_once(project):
    pump, valve = Example("pump", "plan.pdf", 1, around(30, 30), size_mm=10), Example("", "plan.pdf", 1, around(30, 80))
    scip_spot.write_symbols("symbols", [pump], [valve])
    with Image.open("symbols/01-pump.png") as picture:
        assert picture.info["dpi"][0] == pytest.approx(300 * (15.5 / 72 * 25.4) / 10, rel=0.03)
    other = Project("other.review", draw("other.pdf", SECOND, FIRST))
    for _ in range(2):
        other.import_symbols(*scip_spot.read_symbols("symbols"))
    shutil.rmtree("symbols")
    other.search(jobs=1)
    state = other.state()
    assert (len(state.sheets), len(state.symbols[0].examples), len(state.look_alikes)) == (2, 1, 1)
    assert counts(other) == {"pump": 5}


def test_rubbed_out_ink_leaves_the_example_which_is_still_its_own_match(tmp_path):
    project = Project(tmp_path / "job.review", draw(tmp_path / "plan.pdf", [*FIRST, ("blot", 30, 30, 0)]))
    project.add_symbol("pump", 1, around(31, 30, 14), [(3.2, [(41, 34), (41, 39)])])
    project.search(jobs=1)
    project.export_symbols(tmp_path / "symbols")
    assert counts(project) == {"pump": 3} and at(project, 30, 30).score == 1
    assert at(project, 30, 30).box == pytest.approx((23.75, 23.75, 39.25, 38.25), abs=0.6)
    with Image.open(tmp_path / "symbols/01-pump.png") as exported:
        for picture in (np.asarray(exported), project.example_picture(1)):
            assert np.ptp(np.nonzero(picture < 128)[1]) * 72 / 300 == pytest.approx(15.5, abs=0.6)
