"""A take-off and a revision check in the review page."""

import csv
import re
import subprocess
from types import SimpleNamespace

import pymupdf
from driving import MODULE, SEARCH_PATIENCE
from plans import LEGEND, PLACED, around, draw_plan
from playwright.sync_api import expect
from serving import COMMAND

from scip_spot.takeoff.patterns import first_fit_of

ROOM = "<b>West</b> & co"


def rows_of(file):
    return list(csv.DictReader(file.read_text("utf-8-sig").splitlines()))


def choose(tab, menu, choice):
    tab.button(menu).click()
    tab.page.get_by_role("menuitem", name=choice).click()


def add_legend(tab):
    tab.button("Box a legend").click()
    tab.drag(tab.on_screen(*LEGEND[:2]), tab.on_screen(*LEGEND[2:]))
    expect(tab.page.locator(".skipped")).to_contain_text("Drain line")
    tab.page.get_by_label("Count Flag").uncheck()
    tab.page.get_by_label("Name of row 2").fill("Gate")
    tab.button("Add only").click()
    expect(tab.page.locator(".symbol .name")).to_have_text(["Pump", "Gate"])
    tab.pictured()
    tab.button("Undo").click()
    expect(tab.page.locator(".symbol")).to_have_count(0)
    assert tab.saved_state()["zones"] == []
    tab.button("Redo").click()
    tab.button("Close message").click()
    tab.button("Search the sheet").click()
    expect(tab.page.locator("#message")).to_contain_text("Search ended", timeout=SEARCH_PATIENCE * 1000)
    tab.button("Close message").click()


def add_zones(tab):
    """A room of two pumps and two valves, and a detail that holds a pump."""
    tab.button("Zone").click()
    for corner in (20, 20), (115, 20), (60, 60):
        tab.page.mouse.click(*tab.on_screen(*corner))
    tab.press("Backspace")
    for corner in (115, 120), (20, 120), (20, 20):
        tab.page.mouse.click(*tab.on_screen(*corner))
    tab.page.get_by_label("Name", exact=True).fill("West")
    tab.press("Enter")
    choose(tab, "More for West", "Rename")
    tab.page.get_by_label("Name", exact=True).fill(ROOM)
    tab.press("Enter")
    expect(tab.page.locator("#zones li").filter(has_text=ROOM).locator(".total")).to_have_text("4")
    tab.button("Import PDF markups").click()
    choose(tab, "More for Detail", "Count nothing in it")
    expect(tab.total("Pump")).to_have_text("4")
    choose(tab, "More for Detail", "Remove zone")
    expect(tab.total("Pump")).to_have_text("5")
    tab.press("Control+z")
    expect(tab.page.locator("#zones")).to_contain_text("1 left out")
    tab.press("Escape")


def correct_tags(tab):
    tab.button("Used twice 2").click()
    expect(tab.page.locator(".cell .tag")).to_have_text(["P3", "P3"])
    expect(tab.page.get_by_role("button", name="Excluded")).to_be_hidden()
    tab.click_on(around(200, 40))
    tab.press("t")
    tab.page.get_by_label("Tag", exact=True).fill("P4")
    tab.press("Enter")
    tab.button("No tag 1").click()
    expect(tab.button("Used twice 0")).to_be_disabled()
    tab.cell(1).click()
    expect(tab.page.locator("#selection")).to_contain_text("Gate · Counted")


def test_a_take_off(start, tmp_path):
    with pymupdf.open(draw_plan(tmp_path / "plan.pdf")) as document:
        page = document[0]
        markup = page.add_polygon_annot([(175, 140), (230, 140), (230, 180), (175, 180)])
        markup.set_info(subject="Detail")
        document.saveIncr()
    tab = start("plan.pdf")
    add_legend(tab)
    expect(tab.total("Pump")).to_have_text("5")
    add_zones(tab)
    correct_tags(tab)
    tab.open_panel("Totals")
    tab.button("By zone").click()
    expect(tab.page.locator("#totals tbody").first.locator("tr")).to_have_text(["Pump4", f"{ROOM}2", "No zone2"])

    exported = rows_of(tab.export("CSV").path())
    assert sorted((row["symbol"], row["tag"], row["zone"]) for row in exported if row["status"] == "match") == [
        *[("Gate", "", ""), ("Gate", "V1", ROOM), ("Gate", "V2", ROOM), ("Gate", "V3", "")],
        *[("Pump", "P1", ROOM), ("Pump", "P2", ROOM), ("Pump", "P3", ""), ("Pump", "P4", "")],
    ]
    command = [*COMMAND[:-1], "find", "--project", "plan.review", "--csv", "found.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert rows_of(tmp_path / "found.csv") == exported

    tab.page.get_by_label("Count only these tags").fill("p[1-2], v#")
    tab.button("By tag").click()
    expect(tab.page.locator("#totals tbody").last.locator("tr")).to_have_text(["All symbols5", "p[1-2]2", "v#3"])
    assert sorted(row["tag"] for row in rows_of(tab.export("CSV").path())) == ["P1", "P2", "V1", "V2", "V3"]

    patterns = ["L#", "l*1", "?1", "[!a-k]*", "[k-a]1", "[", "[]]1", "A.1", "(1)+", "FT-# A", "[^L]1", "[]", "É?"]
    tags = ["L7", "LED1", "l12", "A1", "A.1", "AB1", "[", "]1", "(1)+", "FT-101 A", "^1", "[]", "é1"]
    fit = f"async pairs => {{ const m = await ({MODULE})('tag-filter.js'); return pairs.map(p => m.firstFit(...p)) }}"
    items = [{"tag": tag, "texts": [tag]} for tag in tags]
    items += [
        {"tag": "A", "texts": ["A", "b", "NL"]},
        {"tag": None, "texts": ["L2", "a,c"]},
        {"tag": None, "texts": []},
    ]
    pairs = [[item, [pattern]] for item in items for pattern in [*patterns, "B", "b", "a", "nl", "A*"]]
    assert tab.page.evaluate(fit, pairs) == [first_fit_of(SimpleNamespace(**item), own) for item, own in pairs]


def test_a_revision_check(start, tmp_path):
    draw_plan(tmp_path / "old.pdf", [(*put, tag.replace("V2", "V8")) for *put, tag in PLACED], shift=12)
    draw_plan(tmp_path / "new.pdf", [*PLACED[1:], ("Valve", 60, 160, "V9")], extra_sheet=True)
    legend = "new.pdf@1:" + ",".join(map(str, LEGEND))
    tab = start("new.pdf", "--against", "old.pdf", "--legend", legend)
    tab.button("Search all sheets").click()
    tab.searched()
    tab.open_panel("Changes")
    panel = tab.page.locator("#changes")
    tab.button("Compare").click()
    tab.button("Cancel").click()
    expect(panel).to_contain_text("was cancelled")
    tab.button("Compare").click()
    expect(panel).to_contain_text("3 changes on 1 sheet compared.", timeout=SEARCH_PATIENCE * 1000)
    expect(panel).to_contain_text("new.pdf page 2: no partner")
    expect(panel.get_by_role("list", name="Added")).to_contain_text("Valve V9")
    expect(panel.get_by_role("list", name="Retagged")).to_contain_text("Valve: V8 → V2")
    tab.button("Quantities").click()
    expect(panel.locator("tbody tr")).to_have_text(["Pump54−1", "Valve45+1", "Flag000"])

    tab.button("Each change").click()
    tab.press("PageDown")
    panel.get_by_role("button", name="Pump P1").click()
    expect(tab.page.get_by_label("Sheet", exact=True)).to_have_value(re.compile("page 1"))
    ink = {}
    for side in "Old", "New":
        picture = pymupdf.Pixmap(tab.server.client.get(panel.get_by_alt_text(side).get_attribute("src")).content)
        third = range(picture.width // 3, 2 * picture.width // 3)
        ink[side] = sum(picture.pixel(x, y)[0] < 128 for x in third for y in third)
    assert ink["Old"] > 1000 and ink["New"] == 0

    with pymupdf.open(tab.export("Annotated PDF", "Export changes").path(), filetype="pdf") as marked:
        assert any(mark.rect.contains((60, 160)) for mark in marked[0].annots())
    assert "V9" in tab.export("CSV", "Export changes").path().read_text("utf-8-sig")
    with pymupdf.open(tab.export("Overlay", "Export changes").path(), filetype="pdf") as overlay:
        assert "old.pdf page 1 under new.pdf page 1" in overlay[0].get_text()
    expect(tab.page.locator("#message")).to_contain_text("page 2: no partner")
    tab.button("Close message").click()

    tab.open_panel("Check")
    for place in (60, 160), (90, 40):  # What is rejected and unchanged must not become a removal.
        tab.click_on(around(*place))
        tab.press("r")
    tab.open_panel("Changes")
    expect(tab.button("Export changes")).to_be_disabled()
    tab.saved_state()
    expect(tab.page.locator("#undo")).not_to_have_attribute("title", re.compile("the last change"))
    assert tab.server.client.get("/api/comparison/export/csv").status_code == 409
    tab.button("Compare again").click()
    expect(panel).to_contain_text("2 changes on 1 sheet compared")

    corner = {"name": "Detail", "sheet": 1, "polygon": [(20, 20), (60, 20), (60, 60), (20, 60)], "excluded": True}
    tab.server.ask("POST", "zones", corner)
    expect(tab.button("Export changes")).to_be_disabled()
    tab.button("Compare again").click()
    expect(panel).to_contain_text("in an exclusion zone, left out: 1 Pump removed")
