"""A take-off with no box drawn, in a real browser."""

import openpyxl
import pymupdf
from driving import SEARCH_PATIENCE
from plans import PLACED, draw_plan
from playwright.sync_api import expect
from serving import draw, until

HOSTILE = "<img src=x onerror=alert(1)>"
BELL = [(-8, 6), (-4, 2), (-4, -7), (4, -7), (4, 2), (8, 6), (-8, 6), (-2, 6), (0, 9), (2, 6)]
FLAGS = [("Flag", 40, 160, ""), ("Flag", 80, 160, ""), ("Flag", 150, 160, "")]


def looked(tab, panel, text):
    expect(tab.page.locator(panel)).to_contain_text(text, timeout=SEARCH_PATIENCE * 1000)


def test_from_no_symbols_to_the_workbook_without_a_box(start, tmp_path):
    with pymupdf.open(draw_plan(tmp_path / "open.pdf", [*PLACED, *FLAGS])) as document:
        document[0].insert_text((285, 14), "LEGEND", fontsize=9)
        document[0].insert_text((302, 148), "Bell", fontsize=8)
        for x, y in (277, 145), (170, 70):  # One on the plan is too few to be discovered.
            document[0].draw_polyline([(x + across, y + down) for across, down in BELL], width=0.5)
        document[0].insert_text((140, 200), "P9", fontsize=6)
        document.save(
            tmp_path / "plan.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame", owner_pw="sesame"
        )
    tab = start("plan.pdf", "--password", "sesame", discovers=True)
    page = tab.page
    looked(tab, "#discover", "3 repeated shapes found")
    for name, count in (("Pump", "5"), ("Valve", "4"), ("Flag", "3")):
        row = page.locator("#discover .group").filter(has=page.get_by_label(f"Count {name}"))
        expect(row.locator(".found")).to_have_text(count)
        expect(row.get_by_role("checkbox")).to_be_checked()

    # Merged groups are one symbol, and all are taken back in one step.
    tab.button("Merge Flag").click()
    page.get_by_role("menuitem", name="Merge with Valve").click()
    tab.button("Count 2 symbols").click()
    tab.searched()
    assert {each["name"]: len(each["examples"]) for each in tab.saved_state()["symbols"]} == {"Pump": 1, "Valve": 2}
    expect(tab.total("Valve")).to_have_text("7")
    tab.button("Undo").click()

    page.get_by_label("Name of Flag").fill("")
    page.get_by_label("Count Flag").uncheck()
    page.get_by_label("Name of Pump").fill(HOSTILE)
    tab.button("Count 2 symbols").click()
    tab.searched()
    expect(page.get_by_role("tab", name="Check")).to_have_attribute("aria-selected", "true")
    expect(tab.total(HOSTILE)).to_have_text("5")
    assert "Flag" not in tab.export("CSV").path().read_text(encoding="utf-8-sig")

    tab.button("Export").click()
    page.get_by_role("menuitem", name="What did I miss?").click()
    looked(tab, "#missed", "to look at")
    expect(page.locator("#missed .group .found")).to_have_text(["3"])
    stray = page.get_by_role("list", name="Tags beside no match").get_by_role("button", name="P9")
    stray.click()
    expect(stray).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#missed")).not_to_contain_text("Out of date")
    rows = page.get_by_role("list", name="Legend rows with no match").get_by_role("listitem")
    expect(rows).to_contain_text(["Bell"])
    expect(rows).to_have_count(1)  # The renamed symbol still answers for its row.
    tab.button("Search for Bell").click()
    tab.searched()
    expect(tab.total("Bell")).to_have_text("1")
    expect(rows).to_have_count(0)
    tab.button("Count Flag").click()
    tab.searched()
    expect(page.locator("#missed .group")).to_have_count(0)
    expect(page.locator("#missed")).to_contain_text("Out of date")

    with tab.export("Excel").path().open("rb") as file:
        rows = openpyxl.load_workbook(file, data_only=True).worksheets[0].iter_rows(values_only=True)
        titles, *rows = rows
        counts = {row[titles.index("Symbol")]: row[titles.index("Total")] for row in rows}
    assert [counts[name] for name in (HOSTILE, "Valve", "Flag", "Bell")] == [5, 4, 3, 1]
    assert not [file for file in (tmp_path / "temp").rglob("*") if file.is_file()]
    assert b"PNG" not in (tmp_path / "plan.review").read_bytes()


def test_skipping_stops_the_look_for_good(start, tmp_path):
    tab = start(draw(tmp_path / "plan.pdf", pages=12).name, discovers=True)
    expect(tab.button("Stop looking")).to_be_visible()
    tab.button("Skip, and box by hand").click()
    until(lambda: tab.server.ask("GET", "pulse")["discovering"]["doing"] == "Cancelled")
    tab.page.reload()
    expect(tab.page.locator("#discover")).to_contain_text("The look was stopped")
    assert tab.server.ask("GET", "pulse")["discovering"]["number"] == 1
    stale = tab.server.client.post("/api/discovery/symbols", json={"run": 1, "groups": [{"group": 0, "name": "a"}]})
    assert stale.status_code == 404
