"""Works the review page in Chromium as a person would."""

import os
import shutil
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 60  # seconds; nothing is timed, and the machine may be busy
SEARCH_PATIENCE = 400  # the first search after an install compiles
MODULE = "name => import(new URL(name, document.baseURI))"

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    if (program := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


class Tab:
    """A tab on the page. It keeps every error of the console, and every request that went elsewhere."""

    def __init__(self, browser, server):
        self.server = server
        self.page = browser.new_page(viewport={"width": 1280, "height": 720})
        self.page.set_default_timeout(PATIENCE * 1000)
        self.errors, self.strays = [], []
        root = server.address.copy_with(query=None)
        own = (str(root), f"blob:{root}")
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: request.url.startswith(own) or self.strays.append(request.url))
        self.page.goto(str(server.address))
        self.drawn()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "waited in vain"
            self.page.wait_for_timeout(50)

    def drawn(self):
        expect(self.page.locator("#viewer")).to_have_attribute("aria-busy", "false")

    def pictured(self):
        """A picture that is still on its way fails if what it shows is removed."""
        loaded = "[...document.images].every(each => each.complete || each.loading === 'lazy')"
        self.until(lambda: self.page.evaluate(loaded))

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def on_screen(self, x, y):
        camera = self.page.evaluate(f"async () => (await ({MODULE})('viewer.js')).camera()")
        corner = self.page.locator("#viewer").bounding_box()
        return corner["x"] + camera["left"] + x * camera["scale"], corner["y"] + camera["top"] + y * camera["scale"]

    def go_to(self, box):
        self.page.evaluate(f"async box => (await ({MODULE})('viewer.js')).showPlace(box)", list(box))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def open_panel(self, name):
        self.page.get_by_role("tab", name=name).click()

    def drag_box(self, box):
        self.go_to(box)
        self.drag(self.on_screen(*box[:2]), self.on_screen(*box[2:]))

    def click_on(self, box):
        self.go_to(box)
        self.page.mouse.click(*self.on_screen((box[0] + box[2]) / 2, (box[1] + box[3]) / 2))

    def name_symbol(self, box, name):
        self.button("Box a symbol").click()
        self.drag_box(box)
        self.page.get_by_label("Name", exact=True).fill(name)

    def searched(self):
        expect(self.page.locator("dialog")).to_have_count(0)
        expect(self.page.locator("#message")).to_contain_text(
            "search", ignore_case=True, timeout=SEARCH_PATIENCE * 1000
        )
        assert "Search ended" in self.page.locator("#message").inner_text()
        self.button("Close message").click()

    def total(self, name):
        return self.page.locator(".symbol").filter(has=self.page.get_by_text(name, exact=True)).locator(".total")

    def highlighted(self):
        return self.page.locator(".cell[aria-selected=true]").evaluate_all("cells => cells.map(c => c.dataset.item)")

    def cell(self, position):
        return self.page.locator(f".cell[aria-posinset='{position}']")

    def saved_state(self):
        expect(self.page.locator("#saved")).to_have_text("Saved")
        return self.server.ask("GET", "state")

    def decisions(self):
        return {item["id"]: item["decision"] for item in self.saved_state()["items"] if item["decision"]}

    def allow_failed_requests(self):
        self.page.close()
        self.errors[:] = [error for error in self.errors if not error.startswith(("Failed to load resource", "Tile "))]

    def export(self, label, menu="Export"):
        self.button(menu).click()
        with self.page.expect_download() as download:
            self.page.get_by_role("menuitem", name=label).click()
        return download.value
