"""The review page in a real browser, against the real command."""

import shutil
import zipfile

import pymupdf
import pytest
from office import BLANK, SMOKE, holds, placed
from playwright.sync_api import expect
from serving import draw

import scip_spot
from scip_spot.project.database import Database
from scip_spot.project.examples import list_examples
from scip_spot.project.views import save_search
from scip_spot.records import Attempt, Match, PageResult

HOSTILE = "<img src=x onerror=alert(1)> & \"'</script>"


def test_the_whole_job(start, reviewed, tmp_path):
    shutil.copy(reviewed / "office.pdf", tmp_path)
    tab = start("office.pdf")
    expect(tab.page.get_by_text("Drag a box round one symbol")).to_be_visible()
    tab.name_symbol(SMOKE, "Smoke")
    tab.press("Enter")
    tab.searched()
    found = placed("Smoke detector", (1, 2))
    expect(tab.total("Smoke")).to_have_text(str(found))

    tab.cell(1).click()
    [rejected] = [item for item in tab.saved_state()["items"] if [item["id"]] == tab.highlighted()]
    tab.press("r")
    expect(tab.total("Smoke")).to_have_text(str(found - 1))
    tab.button("Add missed").click()
    tab.page.get_by_label("Sheet", exact=True).select_option(index=1)
    tab.drawn()
    tab.drag_box(BLANK)
    expect(tab.total("Smoke")).to_have_text(str(found))
    decisions = tab.decisions()
    assert sorted(decisions.values()) == ["added", "rejected"]

    tab.server.process.kill()
    expect(tab.page.locator("#lost")).to_contain_text("scip-spot is not answering")
    tab.allow_failed_requests()
    tab = start("office.pdf")
    expect(tab.total("Smoke")).to_have_text(str(found))
    expect(tab.page.locator(".cell.rejected")).to_have_count(1)
    assert tab.decisions() == decisions

    download = tab.export("Annotated PDF")
    assert download.suggested_filename.endswith(".pdf")
    with pymupdf.open(download.path(), filetype="pdf") as marked:
        marks = [(p.number + 1, a.rect) for p in marked for a in p.annots() if a.info["subject"] == "Smoke"]
    pages = {sheet["id"]: sheet["page"] for sheet in tab.saved_state()["sheets"]}
    assert len(marks) == found
    assert sum(page == 2 and holds(rect, BLANK) for page, rect in marks) == 1, marks
    assert not any(page == pages[rejected["sheet"]] and holds(rect, rejected["box"]) for page, rect in marks)
    assert "Smoke" in tab.export("CSV").path().read_text(encoding="utf-8-sig")
    assert "xl/workbook.xml" in zipfile.ZipFile(tab.export("Excel").path()).namelist()
    assert any(name.endswith(".png") for name in zipfile.ZipFile(tab.export("Symbols").path()).namelist())


def test_rubbing_out_hostile_names_and_a_blank_box(start, reviewed, tmp_path):
    file = "<img src=x onerror=alert(2)>.pdf"
    with pymupdf.open(reviewed / "office.pdf") as document:
        document.select([0, 0])  # Sheets that share a number are told apart by their file.
        document.save(tmp_path / file)
    tab = start(file)
    tab.name_symbol((1017, 292, 1067, 312), HOSTILE)
    easel = tab.page.locator(".easel canvas").bounding_box()
    x, y = easel["x"] + 0.8 * easel["width"], easel["y"]
    tab.drag((x, y + 2), (x, y + easel["height"] - 2))
    tab.button("Save only").click()
    expect(tab.page.locator(".symbol .name")).to_have_text(HOSTILE)
    [(radius, points)] = tab.saved_state()["symbols"][0]["examples"][0]["erased"]
    assert 1 < radius < 2
    assert [*points[0], *points[-1]] == pytest.approx([1057, 292, 1057, 312], abs=1)

    expect(tab.page.locator("#sheet-warning")).to_contain_text(f"not been searched for {HOSTILE}")
    tab.button("Add missed").click()
    tab.drag_box(SMOKE)
    expect(tab.page.locator("#selection")).to_contain_text(f"{HOSTILE} · Added · E-101 ({file}, page 1)")
    tab.open_panel("Totals")
    expect(tab.page.locator("#totals")).to_contain_text(HOSTILE)
    expect(tab.page.locator("#totals")).to_contain_text(file)
    assert tab.page.locator("img[src=x], [onerror]").count() == 0

    tab.name_symbol(BLANK, "Nothing")
    tab.press("Enter")
    expect(tab.page.locator("dialog .problem")).not_to_be_empty()
    assert len(tab.saved_state()["symbols"]) == 1
    tab.allow_failed_requests()


def test_what_the_totals_leave_out_is_said(tab, tmp_path):
    page = tab.page
    expect(page.locator(".symbol").first).to_contain_text("1 sheet not searched")
    tab.open_panel("Totals")
    expect(page.locator("#totals")).to_contain_text("1 sheet has not been searched")
    tab.button("Export").click()
    expect(page.locator("dialog")).to_contain_text("Totals are incomplete")
    tab.press("Escape", "PageDown")
    tab.button("Search it now").click()
    tab.button("Cancel").click()
    expect(page.locator("#message")).to_contain_text("Search cancelled")
    expect(page.locator("#sheet-warning")).to_contain_text("has not been searched")

    with pymupdf.open(tmp_path / "office.pdf") as document:
        document[0].draw_circle((600, 760), 20)
        document.saveIncr()
    tab.press("PageUp")
    expect(page.locator("#message")).to_contain_text("office.pdf has changed")
    expect(page.locator("#totals")).to_contain_text("2 sheets have not been searched")
    assert tab.saved_state()["items"] == []
    tab.page.reload()
    expect(page.locator("#sheet-warning")).to_contain_text(
        "Page 1 of office.pdf has changed, so its matches were set aside"
    )
    tab.drawn()
    tab.open_panel("Totals")

    (tmp_path / "office.pdf").unlink()
    tab.press("PageDown")
    expect(page.locator("#totals")).to_contain_text("2 sheets have changed or cannot be read")
    expect(page.locator("#sheet-warning")).to_contain_text("office.pdf")
    tab.allow_failed_requests()


def test_a_drawing_that_is_left_out_is_named_and_can_be_removed(start, reviewed, tmp_path):
    shutil.copytree(reviewed, tmp_path, dirs_exist_ok=True)
    tab = start("office.pdf", draw(tmp_path / "more.pdf").name)
    assert tab.export("Annotated PDF").suggested_filename == "office.spotted.pdf"
    expect(tab.page.locator("#message")).to_contain_text("No annotated PDF of more.pdf")
    (tmp_path / "more.pdf").unlink()
    tab.page.get_by_label("Sheet", exact=True).select_option(index=2)
    tab.button("Remove from project").click()
    expect(tab.page.locator("#message")).to_contain_text("Removed more.pdf")
    assert {sheet["file"] for sheet in tab.saved_state()["sheets"]} == {"office.pdf"}
    tab.allow_failed_requests()


def test_5000_matches_need_few_elements(start, reviewed, tmp_path):
    shutil.copy(reviewed / "office.pdf", tmp_path)
    project = scip_spot.Project(tmp_path / "office.review", [tmp_path / "office.pdf"])
    sheet = project.state().sheets[0].id
    project.add_symbol("Smoke", sheet, SMOKE)
    matches = []
    for i in range(5000):
        x, y = 40 + i % 100 * 11, 40 + i // 100 * 15
        corners = ((x, y), (x + 8, y), (x + 8, y + 8), (x, y + 8))
        matches.append(Match("", 1, "Smoke", "match", 0.5 + i / 1e4, (x, y, x + 8, y + 8), corners, 0, 1, False, 1))
    with Database(tmp_path / "office.review").writing() as database:
        page = PageResult("", 1, True, tuple(matches), attempts=(Attempt("Smoke", None),))
        save_search(database, sheet, list_examples(database), page)
    tab = start("office.pdf")
    expect(tab.total("Smoke")).to_have_text("5,000")
    tab.press("End")
    expect(tab.cell(5000)).to_be_in_viewport()
    expect(tab.cell(5000).locator("img")).to_be_visible()
    assert tab.page.locator("*").count() < 600
    tab.press("Control+a", "r")
    expect(tab.total("Smoke")).to_have_text("0")
    assert not any(item["status"] == "match" for item in tab.saved_state()["items"])
