"""The docs' links resolve, and they name every page, command, flag and public name."""

import re
from pathlib import Path

import pytest

import scip_spot
from scip_spot.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[1]
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *DOCS, *sorted(ROOT.glob("examples/**/README.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """The file and anchor of each relative link."""
    targets = [target.partition("#") for target in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page))]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_resolve(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_links_to_every_page():
    linked = {file for file, _ in links(ROOT / "README.md")}
    assert {page.resolve() for page in (*DOCS, ROOT / "ARCHITECTURE.md")} - linked == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_a_section_with_its_flags(command, capsys):
    _, *parts = re.split(r"^## (.*)", prose(ROOT / "docs/cli.md"), flags=re.MULTILINE)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    documented = flags(sections[command] + sections["Shared flags"]) | {"--help"}
    if "(#symbols)" in sections[command]:
        documented |= {"--symbol", "--symbols", "--legend", "--not"}
    assert main([command, "--help"]) == 0
    offered = set(re.findall(r"^  (?:-\w, )?(--[a-z-]+)", capsys.readouterr().out, re.MULTILINE))
    assert len(offered) > 1
    assert offered - documented == set()


def test_each_public_name_is_in_the_api_page():
    assert set(scip_spot.__all__) - set(re.findall(r"`(\w+)[`(]", prose(ROOT / "docs/api.md"))) == set()
