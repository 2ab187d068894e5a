"""Typical floors, and sheets by their numbers in tables and projects."""

import csv
import json

import pymupdf
import pytest
from titled_sheets import add_sheet, save, valve

import scip_spot
from scip_spot import Example, UsageError, Zone
from scip_spot.cli.main import main
from scip_spot.takeoff.zones import corners

BOX = 90, 92, 110, 108
WING = Zone("Wing", corners((150, 0, 250, 400)))


def draw_set(path, numbers=("E-101", "E-102")):
    document = pymupdf.open()
    for count, number in enumerate(numbers, 2):
        page = add_sheet(document, number, f"LEVEL {count - 1} PLAN")
        for k in range(count):
            valve(page, 100 + 100 * k, 100 + 35 * k * k)
    return save(document, path)


@pytest.fixture(scope="module")
def plans(tmp_path_factory):
    return draw_set(tmp_path_factory.mktemp("set") / "set.pdf")


def test_every_output_says_what_is_multiplied(plans, tmp_path, capsys):
    files = {flag: tmp_path / f"out.{flag}" for flag in ("json", "csv")}
    flags = [word for flag, path in files.items() for word in (f"--{flag}", str(path))]
    flags += ["--symbol", f"valve={plans}@1:90,92,110,108", "-o", str(tmp_path / "out.pdf"), "--summary", "--jobs", "1"]
    assert main(["find", plans, *flags, "--times", "e-102=4"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["Symbol", "Count", "Doubtful", "Multiplied"] in lines and ["valve", "5", "0", "14"] in lines
    assert ["E-102", "LEVEL", "2", "PLAN", "3", "0"] in lines
    written = json.loads(files["json"].read_text())
    assert (written["symbols"][0]["count"], written["symbols"][0]["quantity"]) == (5, 14)
    assert [page["times"] for page in written["pages"]] == [1, 4]
    rows = csv.DictReader(files["csv"].read_text(encoding="utf-8-sig").splitlines())
    assert [(row["sheet_number"], row["times"]) for row in rows] == [("E-101", "1")] * 2 + [("E-102", "4")] * 3
    summary = " ".join(pymupdf.open(tmp_path / "out.pdf")[-1].get_text().split())
    assert "valve 14 5 0" in summary and "Sheets: E-101, E-102. Multiplied: E-102 x4." in summary


def test_a_zone_on_a_typical_floor_is_multiplied_twice(plans):
    times = {"set.pdf@2": 4, "Wing": 10}
    result = scip_spot.find(plans, [Example("valve", plans, box=BOX)], zones=[WING], times=times, jobs=1)
    assert (result.counts(), result.quantities()) == ({"valve": 5}, {"valve": (1 + 10) + 4 * (2 + 10)})


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ({"E-103": 2}, "no sheet or zone 'E-103' to multiply; choose from: 'E-101', 'E-102', 'Wing'"),
        ({"*": 2}, "fits both a sheet and a zone"),
        ({"E-10#": 2, "E-102": 3}, "both 'E-10#' and 'E-102'"),
        ({"E-101": 0}, "whole number"),
        ({"E-101": 1.5}, "whole number"),
    ],
)
def test_a_doubtful_multiplier_is_refused_before_the_search(times, words, plans):
    steps = []
    with pytest.raises(UsageError, match=words):
        scip_spot.find(plans, [Example("valve", plans, box=BOX)], zones=[WING], times=times, progress=steps.append)
    assert steps == []


@pytest.mark.parametrize("texts", [["E-101"], ["E-101=x"], ["=2"], ["E-101=2", "E-101=3"]])
def test_a_malformed_flag_is_wrong_usage(texts, plans, capsys):
    assert main(["find", plans, "--symbol", plans, *(word for text in texts for word in ("--times", text))]) == 2
    assert "multiplier" in capsys.readouterr().err


def test_a_project_knows_its_sheets_by_number(plans, tmp_path):
    project = scip_spot.Project(tmp_path / "job.review", [plans])
    sheets = project.state().sheets
    assert [(sheet.number, sheet.title) for sheet in sheets] == [("E-101", "LEVEL 1 PLAN"), ("E-102", "LEVEL 2 PLAN")]
    project.add_symbol("valve", sheets[0].id, BOX)
    assert scip_spot.find(project=tmp_path / "job.review", times={"E-101": 3}, jobs=1).quantities() == {"valve": 9}


def test_a_project_keeps_the_number_that_it_read_from_a_scan(plans, tmp_path):
    pymupdf.open(plans)[0].get_pixmap(dpi=200).save(scan := tmp_path / "scan.png")
    project = scip_spot.Project(tmp_path / "job.review", [scan])
    project.add_symbol("valve", project.state().sheets[0].id, tuple(side * 200 / 72 for side in BOX))
    project.search(jobs=1)
    assert [sheet.number for sheet in scip_spot.Project(tmp_path / "job.review").state().sheets] == ["E-101"]


def test_a_comparison_names_sheets_by_number(plans, tmp_path):
    document = pymupdf.open(plans)
    valve(document[1], 400, 150)
    output = scip_spot.Output(csv=tmp_path / "out.csv")
    new = save(document, tmp_path / "new.pdf")
    comparison = scip_spot.compare(plans, new, [Example("valve", plans, box=BOX)], output=output, jobs=1)
    assert [pair.sheet_number for pair in comparison.sheets] == ["E-101", "E-102"]
    rows = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["sheet_number"] for row in rows if row["kind"] == "added"] == ["E-102"]
