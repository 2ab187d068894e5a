"""Make docs/discover.png and review.png: `python examples/make_screenshot.py`. It needs Playwright and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
QUIET = ["--disable-background-networking", "--disable-component-update"]


def draw_zone(page: Page, name: str, shares: tuple[float, float, float, float], excluded: bool = False) -> None:
    """Drag a rectangle, given in shares of the first sheet's width and height."""
    viewer = page.locator("#viewer").bounding_box()
    assert viewer
    width = viewer["width"] / 1.04  # The sheet is fitted with a margin.
    height = width / 2**0.5
    left, top = viewer["x"] + (viewer["width"] - width) / 2, viewer["y"] + (viewer["height"] - height) / 2
    page.keyboard.press("z")
    page.mouse.move(left + shares[0] * width, top + shares[1] * height)
    page.mouse.down()
    page.mouse.move(left + shares[2] * width, top + shares[3] * height, steps=4)
    page.mouse.up()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Count nothing in it").set_checked(excluded)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    page.keyboard.press("Escape")


def review(page: Page) -> None:
    """Search, draw two zones, accept the first few matches, and wait for the pictures."""
    page.get_by_role("button", name="Search all sheets").click()
    expect(page.locator("#message")).to_contain_text("Search ended", timeout=600_000)
    page.get_by_role("button", name="Close message").click()
    draw_zone(page, "North rooms", (0.085, 0.14, 0.782, 0.455))
    draw_zone(page, "Legend", (0.835, 0.04, 0.976, 0.45), excluded=True)
    page.get_by_role("tab", name="Check").click()
    page.get_by_label("This sheet only").check()
    for key in ("ArrowRight", "a", "a", "a", "a"):
        page.keyboard.press(key)
    page.wait_for_timeout(1000)
    page.keyboard.press("0")
    page.wait_for_timeout(1000)
    page.mouse.move(0, 0)
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false", timeout=60_000)
    expect(page.locator(".cell img:not(.loaded)")).to_have_count(0, timeout=60_000)


def discover(page: Page) -> None:
    """Wait for the groups, their pictures and the sheet."""
    expect(page.locator(".group").first).to_be_visible(timeout=1_200_000)
    page.keyboard.press("Escape")
    page.wait_for_function("() => [...document.images].every(image => image.complete)")
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false", timeout=60_000)
    page.wait_for_timeout(500)


def photograph(out: Path, work: Callable[[Page], None], *flags: str | Path) -> None:
    program = Path(sys.executable).with_name("scip-spot")
    command: list[str | Path] = [program, "review", HERE / "office.pdf", *flags, "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            assert server.stdout
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            page = browser.new_page(viewport={"width": 1440, "height": 810})
            page.goto(server.stdout.readline())
            work(page)
            page.screenshot(path=out)
        finally:
            server.terminate()
    Image.open(out).save(out, optimize=True)


def main() -> None:
    photograph(DOCS / "discover.png", discover)
    photograph(DOCS / "review.png", review, "--symbols", HERE / "symbols")


if __name__ == "__main__":
    main()
