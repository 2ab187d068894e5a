"""Variants in a project. The search is real, but the test says which of its matches are variants."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from projects import FIRST, SECOND, at, counts, draw, start, symbol

import scip_spot
from scip_spot import Project, UsageError, Variant
from scip_spot.cli.main import main
from scip_spot.spotting.spotter import Spotter

LOCK = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "open", "owner_pw": "owner"}
RED, BLUE = 1, 121
# The hue of the pump at each x. The pages meet them in opposite orders, and so number them differently.
HUES = {1: {80: RED, 130: BLUE}, 2: {40: BLUE}}


def look(number, hue):
    return Variant("pump", number, np.full((9, 9, 3), hue, np.uint8), np.eye(40, dtype=bool), hue)


@pytest.fixture(autouse=True)
def variants(searched_folder, monkeypatch):
    search = Spotter.search

    def with_variants(*arguments):
        page = search(*arguments)
        hues, matches = HUES[page.page], list(page.matches)
        for number, x in enumerate(hues, 1):
            (k,) = (k for k, m in enumerate(matches) if m.symbol == "pump" and m.box[0] < x < m.box[2])
            matches[k] = replace(matches[k], status="doubtful", score=0.4, variant=number)
        return replace(
            page, matches=tuple(matches), variants=tuple(look(*each) for each in enumerate(hues.values(), 1))
        )

    monkeypatch.setattr(Spotter, "search", with_variants)


def groups(result):
    return {variant.number: count for variant, count in result.variant_counts().items()}


def members(project, number):
    return [item.id for item in project.state().items if item.variant == number]


def saved_looks():
    with closing(sqlite3.connect("job.review")) as database:
        return database.execute("SELECT count(look) FROM variants").fetchone()[0]


def test_they_are_saved_and_numbered_alike_on_every_sheet(project, capsys):
    for sheet in (*project.state().sheets, project.state().sheets[0]):
        Project("job.review").search([sheet.id], jobs=1)
    assert [at(project, *place).variant for place in [(30, 30), (80, 30), (130, 30), (40, 70, 2)]] == [None, 1, 2, 2]
    result = scip_spot.find(project="job.review")
    assert groups(result) == {1: 1, 2: 2}
    assert [variant.picture[0, 0, 0] for variant in result.variants] == [RED, BLUE]
    assert main(["find", "--project", "job.review", "--json", "out.json"]) == 0
    assert "pump variant 2 x2" in capsys.readouterr().out


def test_only_a_decision_counts_one(project):
    project.search(jobs=1)
    project.set_threshold(0.15)
    assert (counts(project)["pump"], at(project, 80, 30).status) == (2, "doubtful")
    project.decide(members(project, 2), "accepted")
    assert (counts(project)["pump"], groups(project.result())) == (4, {1: 1})
    assert [match.variant for match in project.result().matches if match.decision] == [None, None]
    project.decide(members(project, 1), "rejected")
    project.search(jobs=1)
    assert (counts(project)["pump"], groups(project.result())) == (4, {})


def test_naming_is_one_step(project):
    project.search(jobs=1)
    before = project.state()
    project.name_variant("blower", members(project, 2))
    assert counts(project) == {"pump": 2, "valve": 3, "blower": 2}
    (example,) = symbol(project, "blower").examples
    assert example.box[0] < 120 < 136 < example.box[2]
    project.undo()
    assert (project.state().symbols, project.state().items) == (before.symbols, before.items)
    for ids in ([], ["1-1-0-0-0-0"]):
        with pytest.raises(UsageError, match="match"):
            project.name_variant("blower", ids)


def test_no_look_of_a_locked_drawing_is_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start("job.review", draw("plan.pdf", FIRST, SECOND, **LOCK), password="open").search(jobs=1)
    assert saved_looks() == 0
    result = scip_spot.find(project="job.review", password="open")
    assert groups(result) == {1: 1, 2: 2}
    assert all(variant.picture.min() < 128 < variant.picture.max() for variant in result.variants)


def test_looks_are_dropped_when_a_drawing_is_locked(project):
    project.search(jobs=1)
    assert saved_looks() == 3
    draw("plan.pdf", FIRST, SECOND, **LOCK)
    assert groups(Project("job.review", password="open").result()) == {1: 1, 2: 2}
    assert saved_looks() == 0
