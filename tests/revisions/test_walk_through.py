"""The revision check in docs/compare.md."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pymupdf

from scip_spot.cli.main import main

ROOT = Path(__file__).parents[2]


def test_the_command_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    page = (ROOT / "docs/compare.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```sh\n(.*?)```\n\n```text\n(.*?)```", page, re.DOTALL).groups()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command)[1:]) == 0
    assert capsys.readouterr().out.split() == shown.split()
    assert {file.name for file in tmp_path.glob("changes.*")} == {"changes.pdf", "changes.xlsx"}


def test_the_script_draws_the_committed_revision(tmp_path):
    for script in (ROOT / "examples").glob("*.py"):
        shutil.copy(script, tmp_path)
    subprocess.run([sys.executable, tmp_path / "make_revision.py"], check=True)
    drawn, committed = (pymupdf.open(folder / "office-rev-b.pdf") for folder in (tmp_path, ROOT / "examples"))
    with drawn, committed:
        assert [page.get_pixmap().digest for page in drawn] == [page.get_pixmap().digest for page in committed]
