"""A search that reaches its limit on work gives what it found, and is nowhere shown as whole."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from projects import around

import scip_spot
from scip_spot import DrawingError, Example, Project, UsageError
from scip_spot.cli.main import main
from scip_spot.spotting.spotter import Spotter

PUMP = "pump=plan.pdf@1:19,19,41,41"
OUTPUTS = ["-o", "out.pdf", "--json", "out.json", "--xlsx", "out.xlsx", "--jobs", "1"]


@pytest.fixture(autouse=True)
def limit(project, monkeypatch):
    monkeypatch.setattr("scip_spot.spotting.verify.verifier.MOST_POSES", 1)


def check_find(arguments, capsys):
    assert main(["find", *arguments, *OUTPUTS]) == 1
    assert "plan.pdf: page 1 was not fully searched for pump" in capsys.readouterr().err
    written = json.loads(Path("out.json").read_text())
    assert [page["searched"] for page in written["pages"]] == [False, False]
    assert Path("out.pdf").exists()
    assert openpyxl.load_workbook("out.xlsx")["Totals"]["E2"].value.startswith("not fully searched")
    return written["matches"]


def test_find_writes_its_outputs_and_fails(capsys):
    assert check_find(["plan.pdf", "--symbol", PUMP], capsys)


def test_find_writes_its_pdf_even_with_no_match(capsys):
    assert not check_find(["plan.pdf", "--symbol", PUMP, "--region", "150,100,160,110"], capsys)


def test_a_project_keeps_the_matches_and_stays_unsearched(project, capsys):
    before = project.state().items
    with pytest.raises(DrawingError, match="page 1 was not fully searched"):
        project.search(jobs=1)
    reopened = Project("job.review")
    assert 0 < len(reopened.state().items) < len(before)
    assert all(sheet.unsearched for sheet in reopened.state().sheets)
    assert not any(page.searched for page in reopened.result().pages)
    assert check_find(["--project", "job.review"], capsys)
    shutil.copy("plan.pdf", "old.pdf")
    with pytest.raises(UsageError, match="search first"):
        Project("job.review", against="old.pdf").compare(jobs=1)


@pytest.mark.parametrize(("done", "left"), [(("valve",), 1), (("pump", "valve"), 2)], ids=["symbol", "look-alike"])
def test_only_a_symbol_that_nothing_cut_short_is_searched_for(project, monkeypatch, done, left):
    search, cut = Spotter.search, {"searched": False, "reason": "cut short", "searched_for": done}
    monkeypatch.setattr(Spotter, "search", lambda *arguments: replace(search(*arguments), **cut))
    with pytest.raises(DrawingError, match="cut short"):
        project.search(jobs=1)
    assert [len(sheet.unsearched) for sheet in Project("job.review").state().sheets] == [left, left]


def test_compare_leaves_the_page_out():
    shutil.copy("plan.pdf", "old.pdf")
    comparison = scip_spot.compare("old.pdf", "plan.pdf", [Example("pump", "plan.pdf", box=around(30, 30))], jobs=1)
    assert not comparison.is_whole
    assert {pair.outcome for pair in comparison.sheets} == {"not searched"}
    assert "not fully searched" in comparison.sheets[0].reason


def test_evaluate_gives_no_figures(capsys):
    instances = [{"label": "pump", "box": around(30, 30), "example": True}, {"label": "pump", "box": around(80, 30)}]
    document = {"file": "plan.pdf", "examples": {"pump": around(30, 30)}, "instances": instances}
    Path("truth.json").write_text(json.dumps({"documents": [document]}))
    assert main(["evaluate", "truth.json", "--jobs", "1"]) == 1
    assert "not fully searched" in capsys.readouterr().err
