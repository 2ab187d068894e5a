"""A project among kills, other writers, and files that move or change."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf
import pytest
from PIL import Image
from projects import EMPTY, FIRST, SECOND, around, at, counts, draw, start

import scip_spot
from scip_spot import DrawingError, Output, Project, SpotError

NOBODY = 65534


def child(code, *arguments):
    opening = "import os, sys, scip_spot; project = scip_spot.Project('job.review')\n"
    return subprocess.Popen([sys.executable, "-c", opening + code, *arguments])


def sql(file, statement):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def rejected(project):
    project.decide([at(project, 80, 30).id], "rejected")
    return project


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write(rejected):
    before, saved = rejected.state(), Path("job.review").read_bytes()
    code = """
from scip_spot.project.history import Step
def die(step, label):
    step.database.execute("INSERT INTO steps VALUES (NULL, '', zeroblob(9000000), 0)")  # more than SQLite's cache
    os.kill(os.getpid(), 9)
Step.finish = die
project.decide([item.id for item in project.state().items], "accepted")"""
    assert child(code).wait() == -signal.SIGKILL
    assert Path("job.review").read_bytes() != saved
    assert Project("job.review").state() == before


def test_a_kill_in_the_middle_of_a_search_keeps_the_finished_sheets(project):
    project.remove_symbol(2)
    project.add_symbol("cock", 1, around(30, 80))
    assert child("project.search(progress=lambda p: p.done and os.kill(os.getpid(), 9), jobs=1)").wait() < 0
    assert [bool(sheet.unsearched) for sheet in project.state().sheets] == [False, True]
    assert scip_spot.find(project="job.review", jobs=1).counts() == {"pump": 5, "cock": 3}


def test_two_processes_lose_none_of_each_other_s_changes(project):
    code = "y = int(sys.argv[1])\nfor x in range(0, 150, 5): project.add_match(1, 1, (x, y, x + 4, y + 4))"
    assert [writer.wait() for writer in [child(code, "0"), child(code, "100")]] == [0, 0]
    assert counts(project)["pump"] == 65


def test_a_moved_folder_and_a_renamed_drawing_keep_their_decisions(rejected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job").rename("moved")
    assert counts(Project("moved/job.review")) == {"pump": 4, "valve": 3}
    Path("moved/plan.pdf").rename("renamed.pdf")
    lost = Project("moved/job.review").state()
    assert not lost.items and all("plan.pdf" in sheet.problem for sheet in lost.sheets)
    with pytest.raises(DrawingError, match="where it now is"):
        scip_spot.find(project="moved/job.review")
    assert counts(Project("moved/job.review", "renamed.pdf")) == {"pump": 4, "valve": 3}


def test_a_comment_and_a_new_order_of_pages_keep_the_decisions(rejected):
    with pymupdf.open("pdf", Path("plan.pdf").read_bytes()) as document:
        document[0].add_text_annot((80, 30), "Check this")
        document.select([1, 0])
        document.new_page(0)
        document.save("plan.pdf", garbage=4)
    project = Project("job.review", notice=pytest.fail)
    assert at(project, 80, 30, page=3).status == "rejected"
    assert [bool(sheet.unsearched) for sheet in project.state().sheets] == [True, False, False]


def test_a_changed_page_gets_no_old_matches_and_they_return_with_it(rejected):
    before, old, said = rejected.state(), Path("plan.pdf").read_bytes(), []
    draw("plan.pdf", [*FIRST[1:], ("valve", *EMPTY, 0)], SECOND)
    assert not rejected.state().items and "has changed" in rejected.state().sheets[0].problem
    assert scip_spot.find(project="job.review", notice=said.append, jobs=1).counts() == {"pump": 3, "valve": 4}
    project = Project("job.review", notice=said.append)
    assert sum("page 1 is gone or different" in line for line in said) == 2
    assert counts(project) == {"pump": 2, "valve": 1}
    project.search([project.state().sheets[0].id], jobs=1)
    assert at(project, 80, 30).status == "rejected"
    Path("plan.pdf").write_bytes(old)
    assert Project("job.review").state().items == before.items


def test_a_drawing_replaced_during_a_search_is_not_given_its_matches(tmp_path):
    plan = draw(tmp_path / "plan.pdf", FIRST)
    project = start(tmp_path / "job.review", plan)
    with pytest.raises(DrawingError, match="has changed"):
        project.search(progress=lambda step: step.doing.startswith("Searching") and draw(plan, SECOND), jobs=1)
    assert not sql(project.path, "SELECT * FROM searches")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda file: file.write_bytes(Path("plan.pdf").read_bytes()), "not a scip-spot project"),
        (lambda file: file.write_text("\n"), "not a scip-spot project"),
        (lambda file: sql(file, "PRAGMA application_id = 7"), "not a scip-spot project"),
        (lambda file: sql(file, "PRAGMA user_version = 99"), "format 99"),
        (lambda file: os.truncate(file, 9000), "damaged"),
    ],
)
def test_a_file_that_cannot_be_a_project_is_left_untouched(project, spoil, words):
    spoil(project.path)
    before = project.path.read_bytes()
    for attempt in (lambda: Project("job.review", "plan.pdf"), lambda: scip_spot.find(project="job.review")):
        with pytest.raises(SpotError, match=words):
            attempt()
    assert project.path.read_bytes() == before and sorted(os.listdir()) == ["job.review", "plan.pdf"]


def test_no_project_is_made_of_drawings_that_do_not_open(tmp_path):
    with pytest.raises(DrawingError):
        Project(tmp_path / "job.review", tmp_path / "none.pdf")
    assert not os.listdir(tmp_path)


@contextmanager
def without_privileges():
    """Root may write to any file."""
    if is_root := os.getuid() == 0:
        os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


def test_a_read_only_project_is_read_and_refuses_changes(rejected):
    expected = scip_spot.find(project="job.review").counts()
    with TemporaryDirectory() as folder:
        shutil.copytree(".", folder, dirs_exist_ok=True)
        file = Path(folder, "job.review")
        file.chmod(0o444)
        file.parent.chmod(0o755)
        with without_privileges():
            project = Project(file)
            assert counts(project) == scip_spot.find(project=file, jobs=1).counts() == expected
            with pytest.raises(SpotError, match="cannot be read or saved"):
                project.undo()


def test_a_store_s_drawings_can_be_reviewed(tmp_path):
    scip_spot.index(draw(tmp_path / "plan.pdf", FIRST, SECOND), tmp_path / "store", jobs=1)
    project = start(tmp_path / "job.review", store=tmp_path / "store")
    project.search([1], jobs=1)
    project.decide([at(project, 80, 30).id], "rejected")
    assert scip_spot.find(project=project.path, store=tmp_path / "store", jobs=1).counts() == {"pump": 4, "valve": 3}


def test_neither_a_password_nor_a_picture_of_its_drawing_is_saved(tmp_path):
    locks = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "sesame"}
    file, plan = tmp_path / "job.review", draw(tmp_path / "plan.pdf", FIRST, **locks)
    start(file, plan, ask_password=lambda _: "sesame").search(jobs=1)
    assert b"sesame" not in file.read_bytes() and not sql(file, "SELECT * FROM cutouts")
    assert "password" in Project(file).state().sheets[0].problem
    project = Project(file, password=["other", "sesame"])
    assert counts(project) == {"pump": 3, "valve": 2} and project.example_picture(1).min() < 128
    (out,) = project.export(Output(pdf=tmp_path / "out.pdf"))
    with pymupdf.open(out) as document:
        assert document.needs_pass


@pytest.mark.parametrize(("name", "pumps"), [("scan.png", 2), ("scan.tif", 4)])
def test_images_keep_their_decisions_when_saved_again(project, name, pumps):
    with pymupdf.open("plan.pdf") as document:
        first, second = (page.get_pixmap(dpi=288).pil_image() for page in document)
    more = {"save_all": True, "append_images": [second]} if name.endswith("tif") else {}
    first.save(name, dpi=(288, 288), **more)
    scans = start("scans.review", name, zoom=4)
    scans.search(jobs=1)
    scans.decide([at(scans, 320, 120).id], "rejected")
    before = Path(name).read_bytes()
    first.save(name, dpi=(288, 288), compress_level=1, compression="tiff_lzw", **more)
    assert Path(name).read_bytes() != before
    assert scip_spot.find(project="scans.review", output=Output(pdf="out.pdf")).counts()["pump"] == pumps
    with Image.open(name) as image, pymupdf.open("out.pdf") as document:
        assert document.page_count == image.n_frames
