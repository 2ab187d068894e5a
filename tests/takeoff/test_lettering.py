"""Texts that are only ink, through `find` and a project."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import numpy as np
import pymupdf
import pytest

import scip_spot
from scip_spot import Example, Match, Project, Settings
from scip_spot.drawings.reader import open_drawing
from scip_spot.records import PageResult
from scip_spot.takeoff.tags import tag_page
from scip_spot.takeoff.zones import corners

PLACES = range(40, 400, 70)
LABELS = [("A", "b"), ("A", "c"), ("A", "GFI"), ("B", "b"), ("A", "b"), ()]
ONE_SIZE = Settings(sizes=(1, 1))


def box(x, y=50):
    return x - 7, y - 7, x + 7, y + 7


def plan(labels=LABELS, size=9):
    """Lights with up to two lines beside each. A wall runs through the fourth's letter, and the last has a keynote."""
    document = pymupdf.open()
    page = document.new_page(width=440, height=100)
    for x, lines in zip(PLACES, labels, strict=True):
        page.draw_circle((x, 50), 6, width=0.7)
        page.draw_polyline([(x - 6, 50), (x + 6, 50), (x, 44), (x, 56)], width=0.7)
        for k, words in enumerate(lines):
            page.insert_text((x + 7 + size / 4, 49 + 1.1 * size * k), words, fontsize=size)
    page.draw_line((PLACES[3] + 4, 44), (PLACES[3] + 45, 44), width=0.3)
    page.draw_circle((PLACES[5] + 16, 50), 7, width=0.5)
    page.insert_text((PLACES[5] + 13.5, 53), "7", fontsize=9)
    return document


def in_strokes(document, path, **saving):
    outlined = pymupdf.open("svg", document[0].get_svg_image(text_as_path=True).encode()).convert_to_pdf()
    pymupdf.open("pdf", outlined).save(path, **saving)
    return path


def read(path, boxes=None, change=lambda page: page, reads_ink=True):
    matches = tuple(
        Match("f", 1, "light", "match", 1, each, corners(each), 0, 1, False, 1) for each in boxes or map(box, PLACES)
    )
    with open_drawing(path) as drawing:
        result = tag_page(PageResult("f", 1, True, matches), change(drawing.read(1)), reads_ink)
    return [match.texts for match in result.matches]


def from_left(matches):
    return [match.texts for match in sorted(matches, key=lambda match: match.box)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_live_text_and_strokes_give_the_same_texts_and_no_keynote():
    plan().save("live.pdf")
    assert read("live.pdf", reads_ink=False) == read(in_strokes(plan(), "strokes.pdf")) == LABELS
    assert read("strokes.pdf", reads_ink=False) == [()] * 6


def test_a_scan_that_lies_on_its_side():
    def turned(page):
        return replace(page, ink=np.ascontiguousarray(np.rot90(page.ink)), texts=(), magnifier=None)

    plan().save("live.pdf")
    assert read("live.pdf", [box(50, 440 - x) for x in PLACES], turned) == LABELS


def test_tiny_lettering_is_drawn_again_finer():
    labels = [(f"QT{k}",) for k in range(2, 7)] + [()]
    assert read(in_strokes(plan(labels, size=1.6), "tiny.pdf")) == labels


def test_a_line_that_runs_out_of_sight_is_not_cut_short():
    labels = [("A-12",), (), ("HV-1234567890123",), (), ("A-14",), ()]
    assert read(in_strokes(plan(labels), "long.pdf"))[::2] == [("A-12",), (), ("A-14",)]


def test_the_lines_inside_a_bubble():
    document = pymupdf.open()
    page = document.new_page(width=440, height=100)
    for x, (letter, number) in zip(PLACES, [("A", "700"), ("F", "350"), ("B", "125")], strict=False):
        page.draw_circle((x, 50), 12, width=0.6)
        page.draw_line((x - 12, 50), (x + 12, 50), width=0.6)
        page.insert_text((x - 3, 47.5), letter, fontsize=9)
        page.insert_text((x - 7.5, 58.5), number, fontsize=9)
    found = read(in_strokes(document, "bubbles.pdf"), [(x - 13, 37, x + 13, 63) for x in PLACES[:3]])
    assert found == [("A-700", "A", "700"), ("F-350", "F", "350"), ("B-125", "B", "125")]


def test_a_plain_find_loads_no_engine_and_a_filter_reads_the_ink():
    program = f"""
import sys, scip_spot
asked = "plan.pdf", [scip_spot.Example("light", "plan.pdf", 1, {box(40)})]
options = dict(settings=scip_spot.Settings(sizes=(1, 1)), jobs=1)
print(len(scip_spot.find(*asked, **options).matches), "onnxruntime" in sys.modules)
print(len(scip_spot.find(*asked, tags="GFI", **options).matches), "onnxruntime" in sys.modules)
"""
    in_strokes(plan(), "plan.pdf")
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["6", "False", "1", "True"]


def searched(**options):
    project = Project("job.review", "plan.pdf", settings=ONE_SIZE, **options)
    project.add_symbol("light", project.state().sheets[0].id, box(40))
    project.search(jobs=1)
    return project


def test_a_project_keeps_the_texts_that_find_gives():
    in_strokes(plan(), "plan.pdf")
    found = scip_spot.find("plan.pdf", [Example("light", "plan.pdf", 1, box(40))], settings=ONE_SIZE, read_ink=True)
    searched()
    project = Project("job.review")
    assert from_left(project.state().items) == from_left(project.result().matches) == from_left(found.matches) == LABELS
    third = sorted(project.state().items, key=lambda item: item.box)[2]
    project.set_tag(third.id, "Z")
    assert from_left(project.state().items)[2] == ("Z", "GFI")


def test_a_project_of_an_earlier_release_is_read_when_its_texts_are_asked_for():
    in_strokes(plan(), "plan.pdf")
    searched()
    with closing(sqlite3.connect("job.review")) as database:
        database.execute("DROP TABLE letterings")
    assert from_left(Project("job.review").state().items) == [()] * 6
    assert from_left(scip_spot.find(project="job.review", tags="GFI").matches) == [("A", "GFI")]


def test_what_is_read_from_a_protected_drawing_is_not_saved():
    in_strokes(plan(), "plan.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="sesame")
    assert from_left(searched(password="sesame").state().items) == LABELS
    with closing(sqlite3.connect("job.review")) as database:
        assert database.execute("SELECT * FROM letterings").fetchall() == []
    assert from_left(scip_spot.find(project="job.review", password="sesame", read_ink=True).matches) == LABELS
