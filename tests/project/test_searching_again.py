"""A later search builds on the earlier ones, and gives what a fresh one would."""

from unittest.mock import patch

import pytest
from projects import FIRST, SECOND, around, counts, draw, start, symbol

from scip_spot import Project
from scip_spot.drawings.pdf import PdfDrawing
from scip_spot.run import memory
from scip_spot.spotting.describe.levels import DescribedInk
from scip_spot.spotting.page_search import PageSearch
from scip_spot.spotting.propose.proposer import Proposer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def watch(kind, method):
    return patch.object(kind, method, autospec=True, side_effect=getattr(kind, method))


def search(project, *sheets, **options):
    """The numbers of the pages that were spotted, and how many separations were described afresh."""
    with watch(PageSearch, "spot") as spot, watch(DescribedInk, "__init__") as describe:
        project.search(sheets or None, **{"jobs": 1} | options)
    return [call.args[0].page.number for call in spot.call_args_list], describe.call_count


def with_pump(*pages):
    project = Project("job.review", [draw("plan.pdf", *pages)])
    project.add_symbol("pump", 1, around(30, 30))
    return project


def assert_as_fresh(project):
    kept, fresh = project.result().pages, Project("job.review")
    assert search(fresh)[1] > 0
    assert [page.matches for page in fresh.result().pages] == [page.matches for page in kept]


def test_a_second_symbol_reads_and_describes_no_sheet_again_and_is_sought_alone():
    project = with_pump(FIRST, SECOND)
    assert search(project)[1] > 0
    project.add_symbol("valve", 1, around(30, 80))
    with watch(PdfDrawing, "read") as read, watch(Proposer, "propose") as propose:
        assert search(project) == ([1, 2], 0)
    assert not read.called
    assert {target.name for call in propose.call_args_list for target in call.args[2]} == {"valve"}
    assert counts(project) == {"pump": 5, "valve": 3}
    assert_as_fresh(project)


def test_no_sheet_is_searched_twice_for_the_same_examples():
    project = start("job.review", [draw("plan.pdf", FIRST, SECOND, SECOND[:1])])
    project.add_symbol("valve", 2, around(130, 80))
    assert [search(project, *sheets)[0] for sheets in ([3], [1], [], [])] == [[1, 2, 3], [], [], []]
    assert counts(project) == {"pump": 6, "valve": 3}
    assert_as_fresh(project)


def test_a_renamed_symbol_is_searched_again():
    project = with_pump(FIRST)
    search(project)
    project.rename_symbol(symbol(project, "pump").id, "fan")
    assert search(project) == ([1], 0)
    assert counts(project) == {"fan": 3}


def test_a_changed_drawing_is_read_again():
    project = Project("job.review", [draw("plan.pdf", FIRST), draw("more.pdf", SECOND)])
    project.add_symbol("pump", 1, around(30, 30))
    search(project)
    draw("more.pdf", SECOND[:1])
    assert search(project)[0] == [1]
    assert counts(project) == {"pump": 4}


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_first_sheet_is_saved_before_any_other_is_searched(jobs):
    project, saved = with_pump(FIRST, *[SECOND] * 9), []

    def note(_):
        saved.append([sheet.page for sheet in project.state().sheets if not sheet.unsearched])

    project.search(progress=note, jobs=jobs, first=8)
    assert saved[:4] == [[], [], [8], [1, 8]]
    assert counts(project) == {"pump": 21}


def test_a_long_search_does_not_push_out_the_first_sheet():
    project = with_pump(FIRST, *[SECOND] * (memory.MOST_PAGES + 1))
    last = project.state().sheets[-1].id
    search(project, first=last)
    project.add_symbol("valve", 1, around(30, 80))
    assert search(project, last) == ([1, last], 0)
    assert search(project, last - 1)[1] > 0


def test_a_page_that_does_not_fit_in_memory_is_described_again(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 1000)
    project = with_pump(FIRST)
    search(project)
    project.add_symbol("valve", 1, around(30, 80))
    assert search(project)[1] > 0
    assert counts(project) == {"pump": 3, "valve": 2}
