"""Variants in the page. The search is real, but the test says which of its matches are variants."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from serving import SYMBOL, draw

from scip_spot import Project, Variant
from scip_spot.spotting.spotter import Spotter

NAME = "<b>Flag</b>"
PLACES = [(20, 20), (65, 30), (110, 70), (155, 40)]
NUMBERS = {1: [None, None, 1, 2], 2: [None, 1, 1, 2]}  # on each page, from the left
SHAPES = [np.eye(40, dtype=bool), np.ones((40, 40), bool)]
VARIANTS = tuple(Variant(NAME, k, np.zeros((9, 9, 3), np.uint8), shape, 0) for k, shape in enumerate(SHAPES, 1))


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder, search = tmp_path_factory.mktemp("variants"), Spotter.search

    def with_variants(*arguments):
        page = search(*arguments)
        numbered = zip(sorted(page.matches, key=lambda match: match.box), NUMBERS[page.page], strict=True)
        matches = tuple(replace(m, status="doubtful", score=0.4, variant=k) if k else m for m, k in numbered)
        return replace(page, matches=matches, variants=VARIANTS)

    project = Project(folder / "plan.review", draw(folder / "plan.pdf", 2, PLACES))
    project.add_symbol(NAME, SYMBOL["sheet"], SYMBOL["box"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Spotter, "search", with_variants)
        project.search(jobs=1)
    return folder


@pytest.fixture
def tab(start, searched, tmp_path):
    shutil.copytree(searched, tmp_path, dirs_exist_ok=True)
    return start("plan.pdf")


def test_each_group_is_counted_named_or_dismissed_in_one_step(tab):
    cards, sizes = tab.page.locator(".variant"), tab.page.locator(".variant .total")

    def undo():
        tab.saved_state()
        tab.pictured()
        tab.page.locator("#undo").click()
        expect(sizes).to_have_text(["3", "2"])
        expect(tab.page.locator(".symbol .total")).to_have_text(["3"])

    expect(sizes).to_have_text(["3", "2"])
    expect(cards.first).to_contain_text(f"{NAME}, variant 1on 2 sheets")
    expect(cards.locator("img.loaded")).to_have_count(2)
    cards.first.locator(".show").click()
    assert len(tab.highlighted()) == 3

    cards.first.get_by_role("button", name=f"Count as {NAME}").dblclick()
    expect(tab.total(NAME)).to_have_text("6")
    expect(sizes).to_have_text(["2"])
    undo()

    cards.first.get_by_role("button", name="Name…").click()
    tab.page.get_by_label("Name", exact=True).fill("Heat")
    tab.press("Enter")
    expect(tab.total("Heat")).to_have_text("3")
    expect(sizes).to_have_text(["2"])
    undo()

    for _ in range(2):
        cards.first.get_by_role("button", name="Dismiss").click()
    expect(tab.page.locator("#variants")).to_be_hidden()
    assert list(tab.decisions().values()) == ["rejected"] * 5


def test_the_slider_counts_no_variant(tab):
    # With no change event, this is the page's own rule and not the server's.
    tab.page.locator("#sensitivity").evaluate("slider => { slider.value = slider.max; slider.oninput(); }")
    expect(tab.page.locator("#threshold")).to_contain_text("15")
    expect(tab.total(NAME)).to_have_text("3")
    expect(tab.button("Doubtful 5")).to_be_visible()
