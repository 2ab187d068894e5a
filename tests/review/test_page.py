"""The review page in a real browser, against the real command."""

import json
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pymupdf
import pytest
from driving import Server, Tab, chromium
from playwright.sync_api import expect

import scip_spot
from scip_spot.project.database import Database
from scip_spot.project.examples import list_examples
from scip_spot.project.views import save_search
from scip_spot.records import Attempt, Match, PageResult

EXAMPLES = Path(__file__).parents[2] / "examples"
TRUTH = json.loads((EXAMPLES / "truth.json").read_text())["documents"][0]["instances"]
SMOKE, HORN = (1017, 292, 1039, 312), (1019, 159, 1037, 181)  # in the legend
BLANK = (700, 730, 720, 750)
HOSTILE = "<img src=x onerror=alert(1)> & \"'</script>"


def placed(label, pages):
    return sum(instance["label"] == label and instance["page"] in pages for instance in TRUTH)


def holds(box, inner):
    return box[0] < (inner[0] + inner[2]) / 2 < box[2] and box[1] < (inner[1] + inner[3]) / 2 < box[3]


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """A folder with two sheets of the example, and a project in which the first is searched for two symbols."""
    folder = tmp_path_factory.mktemp("reviewed")
    with pymupdf.open(EXAMPLES / "office.pdf") as document:
        document.select([0, 1])
        document.save(folder / "office.pdf")
    project = scip_spot.Project(folder / "office.review", [folder / "office.pdf"])
    sheet = project.state().sheets[0].id
    project.add_symbol("Smoke", sheet, SMOKE)
    project.add_symbol("Horn", sheet, HORN)
    project.search([sheet], jobs=1)
    return folder


@pytest.fixture
def start(browser, tmp_path):
    """Opens a tab, on a new server unless it is given one. No tab may stray, nor log an error unless it is told to."""
    servers, tabs = [], []

    def open_tab(*arguments, server=None):
        if server is None:
            servers.append(server := Server(tmp_path, *arguments))
        tabs.append(Tab(browser, server))
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.close()
    for server in servers:
        server.kill()
    assert [line for tab in tabs for line in tab.errors + tab.strays] == []


@pytest.fixture
def tab(start, reviewed, tmp_path):
    shutil.copytree(reviewed, tmp_path, dirs_exist_ok=True)
    return start("office.pdf")


def allow_failed_requests(tab):
    tab.page.close()
    tab.errors[:] = [error for error in tab.errors if not error.startswith(("Failed to load resource", "Tile "))]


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

    tab.server.kill()
    expect(tab.page.locator("#lost")).to_contain_text("scip-spot is not answering")
    allow_failed_requests(tab)
    tab = start("office.pdf")
    expect(tab.total("Smoke")).to_have_text(str(found))
    expect(tab.page.locator(".cell.rejected")).to_have_count(1)
    assert tab.decisions() == decisions

    download = tab.export("Marked PDF")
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


def test_ranges_reassigning_undo_and_sensitivity(tab):
    smoke, horn = placed("Smoke detector", [1]), placed("Fire alarm horn", [1])
    tab.page.get_by_label("Symbol to check").select_option(label="Smoke")
    tab.cell(1).click()
    tab.press("Shift+ArrowRight", "Shift+ArrowRight")
    three = tab.highlighted()
    tab.press("r")
    [fourth] = tab.highlighted()
    assert len(three) == 3
    assert tab.decisions() == dict.fromkeys(three, "rejected")

    tab.press("c", "2")
    expect(tab.total("Horn")).to_have_text(str(horn + 1))
    expect(tab.total("Smoke")).to_have_text(str(smoke - 4))
    tab.press("Control+z")
    expect(tab.total("Horn")).to_have_text(str(horn))
    tab.until(lambda: tab.highlighted() == [fourth])
    tab.button("Accept").click()
    decisions = dict.fromkeys(three, "rejected") | {fourth: "accepted"}
    assert tab.decisions() == decisions

    for key, threshold in ("Home", 0.95), ("End", 0.15):
        tab.page.get_by_label("Sensitivity").press(key)
        state = tab.saved_state()
        assert state["threshold"] == threshold
        assert tab.decisions() == decisions
        counts = Counter(item["symbol"] for item in state["items"] if item["status"] == "match")
        for symbol in state["symbols"]:
            expect(tab.total(symbol["name"])).to_have_text(str(counts[symbol["id"]]))


def test_decisions_show_at_once_and_are_taken_back_if_refused(tab):
    before, held = placed("Smoke detector", [1]), []
    tab.page.route("**/api/decisions", lambda route: held.append(route))
    tab.page.get_by_label("Symbol to check").select_option(label="Smoke")
    tab.cell(1).click()
    tab.press("r", "r", "r")
    expect(tab.total("Smoke")).to_have_text(str(before - 3))
    tab.until(lambda: held)
    held[0].continue_()
    tab.until(lambda: len(held) == 2)
    held[1].fulfill(status=409, json={"error": "the disk is full"})
    expect(tab.page.locator("#message")).to_contain_text("The disk is full")
    expect(tab.total("Smoke")).to_have_text(str(before - 1))
    assert tab.decisions() == {tab.cell(1).get_attribute("data-item"): "rejected"}
    assert len(held) == 2
    allow_failed_requests(tab)


def test_a_second_tab_follows_and_keeps_its_own_highlight(tab, start):
    other = start(server=tab.server)
    for each in tab, other:
        each.page.get_by_label("Symbol to check").select_option(label="Smoke")
    other.cell(3).click()
    [seen] = other.highlighted()
    tab.cell(1).click()
    tab.press("c", "2")
    expect(other.page.locator("#message")).to_contain_text("another tab")
    expect(other.cell(2)).to_have_attribute("data-item", seen)
    other.press("r")
    assert other.decisions()[seen] == "rejected"

    # The highlighted match goes with its symbol, and the key must not fall on another.
    assert other.highlighted()
    tab.button("More for Smoke").click()
    tab.page.get_by_role("menuitem", name="Remove symbol").click()
    expect(other.total("Smoke")).to_have_count(0)
    decisions = other.decisions()
    other.press("r")
    expect(other.page.locator("#message")).to_contain_text("Select a match first")
    assert other.decisions() == decisions


def test_rubbing_out_hostile_names_and_a_blank_box(start, reviewed, tmp_path):
    file = "<img src=x onerror=alert(2)>.pdf"
    shutil.copy(reviewed / "office.pdf", tmp_path / file)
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
    expect(tab.page.locator("#selection")).to_contain_text(f"{HOSTILE} · Added · {file}")
    tab.page.get_by_role("tab", name="Totals").click()
    expect(tab.page.locator("#totals")).to_contain_text(HOSTILE)
    expect(tab.page.locator("#totals")).to_contain_text(file)
    assert tab.page.locator("img[src=x], [onerror]").count() == 0

    tab.name_symbol(BLANK, "Nothing")
    tab.press("Enter")
    expect(tab.page.locator("dialog .problem")).not_to_be_empty()
    assert len(tab.saved_state()["symbols"]) == 1
    allow_failed_requests(tab)


def test_hiding_fading_picking_and_teaching(tab):
    def tint():
        """The colour that the marks' canvas has in the middle of the legend's smoke detector."""
        x, y = tab.on_screen(1028, 302)
        corner = tab.page.locator("#marks").bounding_box()
        read = "(canvas, [x, y]) => [...canvas.getContext('2d').getImageData(x, y, 1, 1).data]"
        return tab.page.locator("#marks").evaluate(read, [x - corner["x"], y - corner["y"]])

    tab.go_to(SMOKE)
    tab.until(lambda: 0 < tint()[3] < 100)
    tab.button("Hide Smoke").click()
    tab.until(lambda: tint()[3] == 0)
    tab.button("Show Smoke").click()
    tab.press("f")
    tab.until(lambda: min(tint()) > 200)

    tab.click_on(SMOKE)
    tab.press("r")
    [item] = [item for item in tab.saved_state()["items"] if item["decision"]]
    assert holds(item["box"], SMOKE)
    tab.until(lambda: tint()[3] == 0)
    tab.press("e")
    expect(tab.button("Look-alike 1")).to_be_visible()
    expect(tab.page.locator("#sheet-warning")).to_contain_text("examples have changed")


def test_what_the_totals_leave_out_is_said(tab, tmp_path):
    page = tab.page
    expect(page.locator(".symbol").first).to_contain_text("1 sheet not searched")
    page.get_by_role("tab", name="Totals").click()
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

    (tmp_path / "office.pdf").unlink()
    tab.press("PageDown")
    expect(page.locator("#totals")).to_contain_text("2 sheets have changed or cannot be read")
    expect(page.locator("#sheet-warning")).to_contain_text("office.pdf")
    allow_failed_requests(tab)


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
