"""A project's tags, zones and legends."""

import json
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pymupdf
import pytest
from projects import EMPTY, FIRST, SECOND, around, at, counts, draw, start, symbol

import scip_spot
from scip_spot import DrawingError, Example, Legend, Output, Project, UsageError

TAGS = [("P1", 26, 20), ("P2", 76, 19), ("P3", 126, 20), ("V1", 26, 70), ("V2", 76, 69), ("V3", 126, 70)]
LEFT = [(0, 0), (100, 0), (100, 110), (0, 110)]
LOCKS = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "sesame"}


def tags(project):
    return sorted(match.tag or "" for match in project.result().matches)


def saved_texts():
    with closing(sqlite3.connect("job.review")) as database:
        return b"".join(zlib.decompress(packed) for (packed,) in database.execute("SELECT texts FROM texts"))


@pytest.fixture
def tagged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = start("job.review", draw("plan.pdf", FIRST, texts=TAGS))
    project.search(jobs=1)
    return project


def test_tags_follow_decisions_and_corrections_outlast_a_search(tagged):
    assert tags(tagged) == ["P1", "P2", "P3", "V1", "V2"]
    tagged.add_match(1, symbol(tagged, "valve").id, around(*EMPTY, 8))
    tagged.decide([at(tagged, 80, 30).id], "rejected")
    assert (at(tagged, *EMPTY).tag, at(tagged, 80, 30).tag) == ("V3", None)
    with pytest.raises(UsageError, match="rejected"):
        tagged.set_tag(at(tagged, 80, 30).id, "P9")
    tagged.set_tag(at(tagged, 30, 30).id, " P7 ")
    tagged.set_tag(at(tagged, 30, 80).id, "")
    tagged.search(jobs=1)
    assert tags(tagged) == ["", "P3", "P7", "V2", "V3"]
    assert sorted(match.tag for match in scip_spot.find(project="job.review", tags="P#").matches) == ["P3", "P7"]
    tagged.set_tag(at(tagged, 30, 30).id, None)
    assert (at(tagged, 30, 30).tag, at(tagged, 30, 30).decision) == ("P1", "accepted")


def test_a_tag_given_by_hand_leaves_a_neighbour_its_own(tagged):
    beside = tagged.add_match(1, symbol(tagged, "pump").id, (88, 2, 100, 14))
    assert at(tagged, 80, 30).tag == "P2"
    tagged.set_tag(beside, "P2")
    assert (at(tagged, 94, 8).tag, at(tagged, 80, 30).tag) == ("P2", "P2")


def test_the_text_of_a_protected_drawing_is_not_saved(tagged):
    assert b"P1" in saved_texts()
    draw("plan.pdf", FIRST, texts=TAGS, **LOCKS)
    project = Project("job.review", password="sesame")
    project.search(jobs=1)
    assert tags(project) == tags(Project("job.review", password="sesame")) == ["P1", "P2", "P3", "V1", "V2"]
    assert not saved_texts()


def test_zones_count_and_exclude_in_every_output(project):
    left = project.add_zone("Left", 1, LEFT)
    project.add_zone("Title", None, [(120, 0), (160, 0), (160, 110), (120, 110)], excluded=True)
    assert (at(project, 130, 30).status, at(project, 30, 30).zone) == ("excluded", "Left")
    assert counts(project) == {"pump": 4, "valve": 2}
    assert scip_spot.find(project="job.review") == project.result()
    project.export(Output(json="out.json"))
    zones = [match.get("zone") for match in json.loads(Path("out.json").read_text())["matches"]]
    assert zones == ["Left"] * 4 + [None] * 2
    project.change_zone(left, excluded=True)
    assert counts(project) == {"pump": 2, "valve": 0}
    project.undo()
    assert counts(project) == {"pump": 4, "valve": 2}
    for name, polygon in ("Line", [(0, 0), (1, 1), (2, 2)]), (" ", LEFT[:3]), ("Again", LEFT):
        with pytest.raises(UsageError):
            project.add_zone(name, 1, polygon)


def test_markups_are_imported_once(project):
    with pytest.raises(UsageError, match="no sheet has"):
        project.import_zones()
    with pymupdf.open("plan.pdf") as document:
        page = document[1]
        page.add_polygon_annot(LEFT).set_info(subject="Exclude: detail")
        document.saveIncr()
    assert (project.import_zones(), project.import_zones()) == (1, 0)
    assert counts(project) == {"pump": 3, "valve": 3}


def test_a_legend_is_not_counted_and_stays_out_of_scale_when_saved(tmp_path):
    project = Project(tmp_path / "job.review", plan := draw(tmp_path / "plan.pdf", FIRST, SECOND))
    legend = Legend(plan, 1, around(30, 30, 15), (Example("pump", plan, 1, around(30, 30), to_scale=False),))
    for _ in range(2):
        project.add_legend(legend)
    assert [(zone.sheet, zone.excluded) for zone in project.state().zones] == [(1, True)]
    project.search(jobs=1)
    assert counts(project) == scip_spot.find(plan, legends=[legend], jobs=1).counts() == {"pump": 4}
    project.export_symbols(tmp_path / "saved")
    other = Project(tmp_path / "other.review", plan)
    other.import_symbols(*scip_spot.read_symbols(tmp_path / "saved"))
    other.search(jobs=1)
    assert counts(other) == {"pump": 4}
    draw(plan, SECOND)
    project.export_symbols(tmp_path / "symbols")
    assert [example.to_scale for example in scip_spot.read_symbols(tmp_path / "symbols").examples] == [False]


def test_a_drawing_without_a_pdf_is_named_and_a_missing_one_can_be_removed(project):
    project, said = Project("job.review", draw("more.pdf", SECOND)), []
    assert [path.name for path in project.export(Output(pdf="out/"), notice=said.append)] == ["plan.spotted.pdf"]
    assert len(said) == 1 and "more.pdf" in said[0]
    Path("more.pdf").unlink()
    project.remove_drawing("more.pdf")
    assert all(page.searched for page in scip_spot.find(project="job.review").pages)
    with pytest.raises(UsageError, match="only drawing"):
        project.remove_drawing("plan.pdf")
    project.undo()
    assert project.state().sheets[-1].problem


@pytest.mark.parametrize("files", [{"drawings": "none.pdf"}, {"drawings": "plan.pdf", "against": "none.pdf"}])
def test_a_drawing_that_never_was_is_refused_as_by_find(project, files):
    with pytest.raises(DrawingError, match="no such file"):
        Project("new.review", **files)
    assert not Path("new.review").exists()
