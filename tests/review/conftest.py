import shutil
from contextlib import ExitStack

import pymupdf
import pytest
from driving import Tab, chromium
from office import EXAMPLES, HORN, SMOKE
from serving import serving

import scip_spot


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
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
    servers, tabs = ExitStack(), []

    def open_tab(*arguments, server=None, discovers=False):
        if server is None:
            flags = [] if discovers else ["--no-discover"]
            server = servers.enter_context(serving(tmp_path, *arguments, *flags, "--jobs", 1))
        tabs.append(Tab(browser, server))
        return tabs[-1]

    with servers:
        yield open_tab
        for tab in tabs:
            tab.page.close()
    assert [line for tab in tabs for line in tab.errors + tab.strays] == []


@pytest.fixture
def tab(start, reviewed, tmp_path):
    shutil.copytree(reviewed, tmp_path, dirs_exist_ok=True)
    return start("office.pdf")
