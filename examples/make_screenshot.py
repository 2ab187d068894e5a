"""Make docs/review.png: `python examples/make_screenshot.py`. It needs Playwright and Chromium."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

HERE = Path(__file__).resolve().parent
OUT = HERE.parent / "docs" / "review.png"
QUIET = ["--disable-background-networking", "--disable-component-update"]


def review(page: Page) -> None:
    """Search, accept the first few matches, and wait for the pictures."""
    page.get_by_role("button", name="Search all sheets").click()
    expect(page.locator("#message")).to_contain_text("Search ended", timeout=600_000)
    page.get_by_role("button", name="Close message").click()
    page.get_by_label("This sheet only").check()
    for key in ("ArrowRight", "a", "a", "a", "a"):
        page.keyboard.press(key)
    page.wait_for_timeout(1000)
    for key in "0+":
        page.keyboard.press(key)
        page.wait_for_timeout(1000)
    page.mouse.move(0, 0)
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false", timeout=60_000)
    expect(page.locator(".cell img:not(.loaded)")).to_have_count(0, timeout=60_000)


def main() -> None:
    program = Path(sys.executable).with_name("scip-spot")
    command: list[str | Path] = [program, "review", HERE / "office.pdf", "--symbols", HERE / "symbols", "--no-browser"]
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
            review(page)
            page.screenshot(path=OUT)
        finally:
            server.terminate()
    Image.open(OUT).save(OUT, optimize=True)


if __name__ == "__main__":
    main()
