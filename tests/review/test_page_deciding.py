"""Deciding matches in the review page."""

from collections import Counter

from office import SMOKE, holds, placed
from playwright.sync_api import expect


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
    tab.allow_failed_requests()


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
    tab.pictured()
    other.pictured()
    tab.button("More for Smoke").click()
    tab.page.get_by_role("menuitem", name="Remove symbol").click()
    expect(other.total("Smoke")).to_have_count(0)
    decisions = other.decisions()
    other.press("r")
    expect(other.page.locator("#message")).to_contain_text("Select a match first")
    assert other.decisions() == decisions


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

    advice = tab.page.locator("#symbols li").filter(has_text="Smoke").locator(".advice")
    expect(advice).to_contain_text("boxed in a legend")
    tab.click_on(SMOKE)
    tab.press("r")
    expect(advice).to_have_count(0)
    [item] = [item for item in tab.saved_state()["items"] if item["decision"]]
    assert holds(item["box"], SMOKE)
    tab.until(lambda: tint()[3] == 0)
    tab.press("e")
    expect(tab.button("Look-alike 1")).to_be_visible()
    expect(tab.page.locator("#sheet-warning")).to_contain_text("examples have changed")
