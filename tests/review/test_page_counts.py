"""Counts in the page that must not mislead, and keys and buttons that must act on what they name."""

import shutil

import psutil
import pytest
from driving import SEARCH_PATIENCE
from plans import LEGEND, PLACED, around, draw_plan
from playwright.sync_api import expect
from serving import serving

import scip_spot

WEST = [(20, 20), (115, 20), (115, 120), (20, 120)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Of plan.pdf with its 5 pumps and 4 valves found, and more.pdf, which has none."""
    folder = tmp_path_factory.mktemp("counts")
    plan = draw_plan(folder / "plan.pdf")
    project = scip_spot.Project(folder / "plan.review", [plan, draw_plan(folder / "more.pdf", [])])
    legend = scip_spot.read_legend(plan, 1, LEGEND)
    project.add_legend(scip_spot.Legend(plan, 1, LEGEND, legend.examples[:2]))
    project.search(jobs=1)
    project.set_threshold(0.51)
    shutil.copy(project.path, folder / "first.review")
    with serving(folder, "plan.pdf", "--jobs", 1) as running:
        running.folder = folder
        yield running


@pytest.fixture
def tab(start, server):
    """The server is shared, so each test's steps are undone."""
    yield (opened := start(server=server))
    opened.page.close()
    while server.ask("GET", "state")["undo"] != "Change the sensitivity":
        server.ask("POST", "undo")


def message(tab):
    return tab.page.locator("#message")


def choose(tab, menu, choice):
    tab.button(menu).click()
    tab.page.get_by_role("menuitem", name=choice).click()


def hold(tab, path):
    """The requests to that path, which wait until they are let go."""
    held = []
    tab.page.route(f"**/api/{path}", lambda route: held.append(route))
    return held


def release(tab, held, count):
    for number in range(count):
        tab.until(lambda: len(held) > number)  # noqa: B023
        held[number].continue_()


def test_add_missed_counts_nothing_twice_and_says_what_it_changes(tab):
    tab.press("m")
    tab.drag_box((38, 95, 44, 122))
    expect(message(tab)).to_contain_text("counted already")
    expect(tab.total("Valve")).to_have_text("4")
    tab.drag_box(around(90, 40))
    expect(message(tab)).to_contain_text("found as Pump. It now counts as Valve")
    message(tab).get_by_role("button", name="Undo").click()
    expect(tab.total("Pump")).to_have_text("5")


def test_quick_clicks_all_count(tab):
    tab.press("m")
    held = hold(tab, "matches")
    for point in [tab.on_screen(x, 160) for x in (40, 70, 140)]:
        tab.page.mouse.click(*point)
    release(tab, held, 3)
    expect(tab.total("Valve")).to_have_text("7")


def test_a_name_in_other_capitals_is_the_same_symbol(tab):
    tab.name_symbol(around(90, 100), "VALVE")
    expect(tab.page.locator("dialog")).to_contain_text("You have this symbol already")
    tab.button("Save only").click()
    expect(tab.page.locator(".symbol small")).to_have_text(["Search again"] * 2)
    expect(tab.page.locator(".symbol .name")).to_have_text(["Pump", "Valve"])
    tab.open_panel("Totals")
    expect(tab.page.locator("#totals")).to_contain_text("incomplete: 2 sheets were searched before the examples")


def test_the_zones_add_up(tab):
    for sheet, polygon in (1, WEST), (None, [(140, 20), (160, 20), (160, 60), (140, 60)]):
        tab.server.ask("POST", "zones", {"name": "West", "sheet": sheet, "polygon": polygon, "excluded": False})
    tab.open_panel("Zones")
    expect(tab.page.locator("#zones li:has(.total)")).to_have_text(["Westplan.pdf5", "No zone4", "Total9"])


def test_a_tag_filter_stays_and_says_what_it_leaves_out(tab):
    patterns = tab.page.get_by_label("Count only these tags")
    patterns.fill("V*")
    expect(tab.page.locator("#filtered")).to_contain_text("leaves out 6 matches, 1 with no tag")
    tab.click_on(around(40, 40))
    expect(message(tab)).to_contain_text("The tag filter leaves that one out")
    tab.button("No tag 1").click()
    tab.cell(1).click()
    tab.press("t")
    tab.page.get_by_label("Tag", exact=True).fill("P3")
    tab.press("Enter")
    expect(tab.button("No tag 0")).to_be_visible()
    expect(patterns).to_have_value("V*")
    expect(tab.total("Valve")).to_have_text("3")


def test_a_typed_tag_leaves_a_neighbour_its_own(tab):
    tab.press("m")
    tab.drag_box((100, 8, 116, 22))
    tab.until(tab.highlighted)
    tab.press("t")
    tab.page.get_by_label("Tag", exact=True).fill("P2")
    tab.press("Enter")
    expect(tab.button("Used twice 4")).to_be_visible()


def test_a_message_offers_to_undo_only_what_it_names_and_colours_stay(tab):
    def colour():
        return tab.page.locator("#symbols li").last.evaluate("row => getComputedStyle(row).borderLeftColor")

    before, undo = colour(), message(tab).get_by_role("button", name="Undo")
    tab.pictured()
    choose(tab, "More for Pump", "Remove symbol")
    expect(undo).to_be_visible()
    assert colour() == before
    tab.cell(1).click()
    tab.press("r")
    assert not undo.count()
    tab.saved_state()


def test_quick_undos_select_one_match_and_e_takes_the_one_just_accepted(tab):
    tab.cell(1).click()
    [first] = tab.highlighted()
    tab.press("r", "r", "r")
    assert len(tab.decisions()) == 3
    held = hold(tab, "undo")
    tab.press(*["Control+z"] * 3)
    release(tab, held, 3)
    tab.until(lambda: not tab.decisions() and tab.highlighted())
    assert tab.highlighted() == [first]

    tab.cell(2).click()
    tab.press("r")
    tab.cell(1).click()
    tab.press("a", "e")
    expect(message(tab)).to_contain_text("Saved as another example")
    assert tab.saved_state()["look_alikes"] == []


def test_escape_during_a_save_tells_how_it_ended(tab):
    choose(tab, "More for Pump", "Rename")
    held = hold(tab, "symbols/1")
    tab.page.get_by_label("Name", exact=True).fill("valve")
    tab.press("Enter", "Escape")
    expect(tab.page.locator("dialog")).to_contain_text("too late to cancel")
    tab.press("Escape", "Escape")
    release(tab, held, 1)
    expect(tab.page.locator("body")).to_contain_text("already a symbol 'Valve'")
    tab.allow_failed_requests()


def test_a_legend_shows_its_printed_names_and_keeps_the_user_s(tab):
    def box_legend(margin):
        tab.press("l")
        tab.drag(tab.on_screen(LEGEND[0] - margin, LEGEND[1]), tab.on_screen(LEGEND[2] + margin, LEGEND[3]))

    tab.server.ask("PATCH", "symbols/1", {"name": "Booster"})
    box_legend(0)
    printed = tab.page.get_by_alt_text("Printed as Pump")
    tab.until(lambda: printed.evaluate("picture => picture.naturalWidth"))
    expect(tab.page.get_by_label("Name of row 1")).to_have_value("Booster")
    tab.page.get_by_label("Name of row 2").fill("Gate")
    tab.press("Escape")
    box_legend(3)
    expect(tab.page.locator(".legend-rows .warning")).to_have_text(["Added already", "Renames Valve", ""])
    tab.button("Add only").click()
    expect(tab.page.locator(".symbol .name")).to_have_text(["Booster", "Gate", "Flag"])
    expect(tab.total("Gate")).to_have_text("4")


def test_an_open_legend_follows_what_another_tab_names(tab):
    tab.press("l")
    tab.drag(tab.on_screen(*LEGEND[:2]), tab.on_screen(*LEGEND[2:]))
    tab.page.get_by_label("Name of row 3").fill("Booster")
    remarks = tab.page.locator(".legend-rows .warning")
    expect(remarks).to_have_text(["Added already", "Added already", ""])
    tab.server.ask("PATCH", "symbols/1", {"name": "Booster"})
    expect(remarks).to_have_text(["Renames Booster", "Added already", "Joins the symbol of this name"])


def test_a_drawing_can_be_removed_and_none_is_kept_open(tab):
    processes = [psutil.Process(tab.server.process.pid), *tab.server.children()]
    assert not [file.path for each in processes for file in each.open_files() if file.path.endswith(".pdf")]
    tab.press("PageDown")
    tab.drawn()
    choose(tab, "More for this drawing", "Remove more.pdf")
    expect(tab.page.get_by_label("Sheet", exact=True).locator("option")).to_have_text(["1 of 1 · plan.pdf"])


def test_a_search_of_all_sheets_starts_with_the_open_one(tab):
    tab.press("PageDown")
    with tab.page.expect_request("**/api/search*") as asked:
        tab.button("Search all sheets").click()
    assert asked.value.post_data_json == {"sheets": None, "first": tab.saved_state()["sheets"][1]["id"]}
    tab.searched()


def test_the_note_on_compiling_goes_with_the_compiling(tab):
    def pulse(route):
        route.fulfill(json=tab.server.ask("GET", "pulse") | {"search": search})

    search = {"running": True, "doing": "Compiling the search kernels", "notices": ["Compiling the search kernels"]}
    tab.page.route("**/api/pulse", pulse)
    expect(tab.page.locator("#side")).to_contain_text("Compiling")
    search |= {"running": False, "doing": ""}
    expect(tab.page.locator("#side")).not_to_contain_text("Compiling")
    tab.page.unroute_all(behavior="wait")


def test_a_tab_from_an_earlier_run_gets_a_page(tab):
    tab.page.goto(str(tab.server.address.copy_set_param("token", "earlier")))
    expect(tab.page.get_by_role("heading")).to_have_text("This address is out of date")
    tab.allow_failed_requests()


def test_advice_stands_beside_the_count_and_a_revision_keeps_the_decisions(start, server, tmp_path):
    for name in "plan.pdf", "more.pdf":
        shutil.copy(server.folder / name, tmp_path)
    shutil.copy(server.folder / "first.review", tmp_path / "plan.review")
    tab = start("plan.pdf")
    for place in (40, 40), (90, 40):
        tab.click_on(around(*place))
        tab.press("r")
    tab.saved_state()
    draw_plan(tmp_path / "plan.pdf", [PLACED[0], *PLACED[2:]])
    tab.page.reload()
    expect(tab.page.locator("#sheet-warning")).to_contain_text("1 decision were set aside")
    assert list(tab.decisions().values()) == ["rejected"]
    tab.name_symbol((37, 97, 43, 103), "<i>Bit</i>")
    tab.button("Search this sheet").last.click()
    expect(message(tab)).to_contain_text("Mind the warnings", timeout=SEARCH_PATIENCE * 1000)
    advice = tab.page.locator("#symbols li").filter(has_text="<i>Bit</i>").locator(".advice")
    expect(advice.filter(has_text="may be only a part of something")).to_be_visible()
    assert "--" not in tab.page.locator("#side").inner_text()
    expect(tab.total("Pump")).to_have_text("3")
    tab.press("Control+z", "Control+z")
    expect(tab.total("Pump")).to_have_text("4")
