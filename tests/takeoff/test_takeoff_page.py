"""The commands of docs/takeoff.md."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import scip_spot
from scip_spot.cli.main import main

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/takeoff.md").read_text(encoding="utf-8")
STEPS = re.findall(r"```sh\n([^`]*)```\n\n(?:```text\n([^`]*)```)?", PAGE)


@pytest.mark.parametrize(("command", "shown"), STEPS, ids=["legend", "count", "tags"])
def test_each_command_prints_what_the_page_shows(command, shown, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command.replace("\\\n", ""))[1:]) == 0
    printed = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert any("SMOKE" in line for line in printed)
    assert [line for line in shown.splitlines() if line.split() not in printed] == []


def test_smoke_detectors_searched_alone_do_not_take_the_lights_tags():
    smoke = scip_spot.Example("smoke", ROOT / "examples/symbols/smoke.png")
    matches = scip_spot.find(ROOT / "examples/office.pdf", [smoke]).matches
    assert [match.tag for match in matches] == [None] * 30
