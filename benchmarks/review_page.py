"""Time the review page with 5,000 matches on one sheet: `python benchmarks/review_page.py`.

It needs Playwright and Chromium. A time runs from the input event until the frame that shows it has been painted.
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pymupdf
from playwright.sync_api import Page, expect, sync_playwright

import scip_spot
from scip_spot.project.database import Database
from scip_spot.project.examples import list_examples
from scip_spot.project.views import save_search
from scip_spot.records import Attempt, Match, PageResult

COLUMNS, ROWS, PITCH = 100, 50, 32
QUIET = ["--disable-background-networking", "--disable-component-update"]
STOPWATCH = """() => {
    for (const name of ["keydown", "wheel"]) addEventListener(name, ({ timeStamp }) => {
        const painted = new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        window.lag = painted.then(() => performance.now() - timeStamp);
    }, true);
}"""


def make_project(folder: Path) -> None:
    """An A0 sheet. Its matches are saved as a search would save them, which is the same work for the page."""
    boxes = [
        (x * PITCH, y * PITCH, x * PITCH + 20, y * PITCH + 20)
        for x in range(2, COLUMNS + 2)
        for y in range(9, ROWS + 9)
    ]
    with pymupdf.open() as document:
        shape = document.new_page(width=3370, height=2384).new_shape()
        for x0, y0, x1, y1 in boxes:
            shape.draw_circle((x0 + 10, y0 + 10), 7)
            shape.draw_line((x0 + 2, y0 + 2), (x1 - 2, y1 - 2))
            shape.finish(width=0.6, closePath=False)
        shape.commit()
        document.save(folder / "sheet.pdf")
    project = scip_spot.Project(folder / "sheet.review", [folder / "sheet.pdf"])
    sheet = project.state().sheets[0].id
    project.add_symbol("light", sheet, boxes[0])
    matches = []
    for i, (x0, y0, x1, y1) in enumerate(boxes):
        score, corners = 0.5 + i * 37 % 500 / 1000, ((x0, y0), (x1, y0), (x1, y1), (x0, y1))
        matches.append(Match("", 1, "light", "match", score, (x0, y0, x1, y1), corners, 0, 1, False, 1))
    with Database(folder / "sheet.review").writing() as database:
        page = PageResult("", 1, True, tuple(matches), attempts=(Attempt("light", None),))
        save_search(database, sheet, list_examples(database), page)


def report(page: Page, title: str, act: Callable[[int], None]) -> None:
    lags = []
    for turn in range(20):
        act(turn)
        page.wait_for_timeout(250)
        lags.append(page.evaluate("window.lag"))
    print(f"{title}: median {statistics.median(lags):.0f} ms, worst {max(lags):.0f} ms", flush=True)


def measure(page: Page, address: str) -> None:
    start = time.perf_counter()
    page.goto(address)
    expect(page.locator(".total")).to_have_text(f"{COLUMNS * ROWS:,}", timeout=60_000)
    print(f"Open the page: {time.perf_counter() - start:.1f} s")
    expect(page.locator("#viewer")).to_have_attribute("aria-busy", "false", timeout=60_000)
    print(f"Until the sheet is drawn: {time.perf_counter() - start:.1f} s, {page.locator('*').count()} elements")
    page.evaluate(STOPWATCH)
    page.locator("#viewer").hover()
    report(page, "Zoom with all in sight", lambda turn: page.mouse.wheel(0, 100 if turn % 2 else -100))
    report(page, "Fade counted", lambda _: page.keyboard.press("f"))
    page.locator("#grid").hover()
    report(page, "Scroll the grid", lambda _: page.mouse.wheel(0, 2000))
    report(page, "Select the next row", lambda _: page.keyboard.press("ArrowDown"))
    report(page, "Reject", lambda _: page.keyboard.press("r"))
    page.get_by_label("Sensitivity").focus()
    report(page, "Change sensitivity", lambda _: page.keyboard.press("ArrowLeft"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        make_project(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        command = [str(Path(sys.executable).with_name("scip-spot")), "review", "sheet.pdf", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                measure(browser.new_page(viewport={"width": 1280, "height": 720}), server.stdout.readline())
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
