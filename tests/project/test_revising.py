"""A drawing that is replaced by its next revision, renamed, or named in another way."""

import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from projects import EMPTY, FIRST, SECOND, around, at, counts, draw, start, symbol

import scip_spot
from scip_spot import Project, SetAside
from scip_spot.cli.main import main

LEFT = [(0, 0), (100, 0), (100, 110), (0, 110)]
REVISED = [*FIRST[:2], ("valve", 130, 30, 0), *FIRST[3:]]
LOCKS = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "sesame"}


def decisions(project):
    return sorted((round(item.box[0], -1), item.decision, item.tag) for item in project.state().items if item.decision)


@pytest.fixture
def decided(project):
    """The last step is on the ink that REVISED changes."""
    project.add_zone("Left", 1, LEFT)
    project.set_tag(at(project, 30, 80).id, "V7")
    project.decide([at(project, 80, 30).id], "rejected")
    project.decide([at(project, 130, 30).id], "rejected")
    return project


def test_a_revision_keeps_the_work_wherever_the_ink_is_the_same(decided):
    before, old = decided.state(), Path("plan.pdf").read_bytes()
    draw("plan.pdf", REVISED, SECOND)
    Project("job.review")
    project = Project("job.review")
    project.search(jobs=1)
    state = project.state()
    assert counts(project) == {"pump": 3, "valve": 4}
    assert (at(project, 80, 30).status, at(project, 130, 30).decision) == ("rejected", None)
    assert (at(project, 30, 80).tag, at(project, 30, 80).zone) == ("V7", "Left")
    assert {each.examples[0].sheet for each in state.symbols} == {state.sheets[0].id}
    assert state.set_aside == (SetAside("plan.pdf", 1, decisions=1, zones=0),)
    Path("plan.pdf").write_bytes(old)
    # The unchanged sheet was searched again meanwhile, with what the examples learnt on the revised one.
    again = Project("job.review").state().items
    assert again == tuple(replace(item, score=pytest.approx(item.score, abs=0.01)) for item in before.items)


def test_undo_acts_on_what_was_kept_and_never_on_what_was_set_aside(decided):
    draw("plan.pdf", REVISED, SECOND)
    project = Project("job.review")
    project.search(jobs=1)
    seen = []
    for _ in range(3):
        project.undo()
        state = project.state()
        seen.append((len(decisions(project)), len(state.zones), state.set_aside[0].decisions))
    assert seen == [(1, 1, 1), (0, 1, 1), (0, 0, 1)]
    for _ in range(3):
        project.redo()
    assert (at(project, 80, 30).status, at(project, 30, 80).zone) == ("rejected", "Left")


def test_a_revised_sheet_is_followed_to_another_page_and_another_drawing_gets_nothing(decided):
    draw("plan.pdf", [("blot", 50, 50, 0)], SECOND, REVISED)
    project = Project("job.review")
    assert at(project, 80, 30, page=3).status == "rejected"
    draw("plan.pdf", [("blot", 50, 50, 0)], SECOND, [("valve", 50, 50, 0)])
    project = Project("job.review")
    assert not decisions(project) and not project.state().zones
    assert project.state().undo == "Add valve"


def test_a_protected_revision_keeps_the_work_with_no_readable_picture(tmp_path):
    file, plan = tmp_path / "job.review", draw(tmp_path / "plan.pdf", FIRST)
    start(file, plan).add_match(1, 1, around(80, 30))
    for shapes in FIRST, REVISED:
        draw(plan, shapes, **LOCKS)
        assert at(Project(file, password="sesame"), 80, 30).decision == "added"
        assert b"\x89PNG" not in file.read_bytes()
    with closing(sqlite3.connect(file)) as database:
        for (picture,) in database.execute("SELECT picture FROM miniatures"):
            assert pymupdf.open("pdf", picture).needs_pass


@pytest.mark.parametrize("is_opened_between", [False, True])
def test_an_old_revision_that_gave_up_its_name_keeps_its_work(decided, is_opened_between):
    before = decisions(decided)
    Path("plan.pdf").rename("plan-a.pdf")
    draw("plan.pdf", REVISED, SECOND)
    if is_opened_between:
        Project("job.review")
    assert scip_spot.find("plan-a.pdf", project="job.review", jobs=1).counts() == {"pump": 3, "valve": 3}
    project = Project("job.review", "plan-a.pdf")
    assert len(decisions(project)) == 3 + 2
    project.remove_drawing("plan.pdf")
    assert (decisions(project), len(project.state().zones)) == (before, 1)


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_link_to_a_drawing_is_that_drawing(project, link):
    link("plan.pdf", "same.pdf")
    assert counts(Project("job.review", ["same.pdf", "../job/plan.pdf"])) == {"pump": 5, "valve": 3}
    assert len(project.state().sheets) == 2
    assert {match.file for match in scip_spot.find("same.pdf", project="job.review").matches} == {"same.pdf"}


def test_a_drawing_that_has_become_a_link_to_another_is_not_counted_twice(project):
    Project("job.review", shutil.copy("plan.pdf", "same.pdf")).search(jobs=1)
    os.remove("same.pdf")
    os.link("plan.pdf", "same.pdf")
    project = Project("job.review")
    assert counts(project) == {"pump": 5, "valve": 3} and "same file" in project.state().sheets[-1].problem


@pytest.fixture
def review(monkeypatch):
    """Runs the command, and gives the project that it would serve."""
    served = []
    monkeypatch.setattr("scip_spot.review.server.serve", lambda _, project, *__, **___: served.append(project))

    def run(*arguments):
        assert main(["review", *arguments]) == 0
        return served[-1]

    return run


@pytest.mark.parametrize("given", ["{}/set/plan.pdf", "{}/set"])
def test_two_jobs_with_drawings_of_one_name_are_two_projects(review, tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    for job in "abc":
        os.makedirs(f"{job}/set")
        draw(f"{job}/set/plan.pdf", SECOND if job == "c" else FIRST)
    stem = Path(given).stem
    names = [review(given.format(job)).path.name for job in "abab"]
    assert names == [f"{stem}.review", f"{stem}-2.review"] * 2
    shutil.rmtree("a")
    assert review(given.format("c")).path.name == f"{stem}-3.review"
    assert [len(Project(file).state().sheets) for file in Path().glob("*.review")] == [1, 1, 1]


def test_a_drawing_that_is_removed_from_another_job_s_project_takes_its_work_along(project, review):
    os.mkdir("other")
    merged = Project("job.review", draw("other/job.pdf", SECOND))
    merged.add_match(3, 1, around(40, 70))
    merged.remove_drawing("other/job.pdf")
    parted = review("other/job.pdf")
    assert (parted.path.name, counts(parted)) == ("job-2.review", {"pump": 1, "valve": 0})


def test_a_renamed_moved_or_superseded_drawing_finds_its_work(decided, review):
    before = decisions(decided)
    Path("plan.pdf").rename("floor.pdf")
    assert decisions(review("floor.pdf")) == before
    os.mkdir("moved")
    assert review(shutil.move("floor.pdf", "moved")).path.name == "floor.review"
    assert review(shutil.move("moved/floor.pdf", "floor.pdf")).path.name == "floor.review"
    Path("floor.pdf").rename("floor-a.pdf")
    draw("floor.pdf", REVISED, SECOND)
    old, new = review("floor-a.pdf"), review("floor.pdf")
    assert (old.path.name, decisions(old), counts(old)) == ("floor-a.review", before, {"pump": 3, "valve": 3})
    assert (new.path.name, len(new.state().sheets), len(decisions(new))) == ("floor.review", 2, 2)
    new.add_match(new.state().sheets[0].id, symbol(new, "pump").id, around(*EMPTY))
    assert decisions(review("floor-a.pdf")) == before
