"""`scip-spot inkscape`, which needs no Inkscape."""

import json
import subprocess
import sys

import pytest

from scip_spot.cli.main import main


def test_it_records_a_program_that_runs_with_no_path_and_removes_only_its_own_files(tmp_path):
    target = tmp_path / "scip-spot"
    for _ in range(2):
        assert main(["inkscape", "--folder", str(tmp_path)]) == 0
    assert (target / "find_symbol.inx").is_file()
    command = json.loads((target / "command.json").read_text())
    assert subprocess.check_output([command, "--version"], env={}, text=True).startswith("scip-spot ")

    (target / "notes.txt").write_text("mine")
    for _ in range(2):
        assert main(["inkscape", "--folder", str(tmp_path), "--uninstall"]) == 0
    assert [file.name for file in target.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("platform", "profile"),
    [
        ("linux", ".config/inkscape"),
        ("darwin", "Library/Application Support/org.inkscape.Inkscape/config/inkscape"),
        ("win32", "Roaming/inkscape"),
    ],
)
def test_the_usual_folder(tmp_path, monkeypatch, platform, profile):
    from scip_spot.cli.inkscape import inkscape

    for name in ("INKSCAPE_PROFILE_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.setattr(sys, "platform", platform)
    inkscape()
    assert (tmp_path / profile / "extensions/scip-spot/find_symbol.py").is_file()
    inkscape(uninstall=True)
    assert not any((tmp_path / profile / "extensions").iterdir())


def test_a_strangers_file_is_not_overwritten(tmp_path, capsys):
    theirs = tmp_path / "scip-spot/scene.py"
    theirs.parent.mkdir()
    theirs.write_text("mine")
    assert main(["inkscape", "--folder", str(tmp_path)]) == 1
    assert "did not install" in capsys.readouterr().err
    assert main(["inkscape", "--folder", str(theirs)]) == 1
    assert theirs.read_text() == "mine"


def test_a_sandboxed_inkscape_is_pointed_out(tmp_path, monkeypatch, capsys):
    for name in ("HOME", "USERPROFILE", "INKSCAPE_PROFILE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / ".var/app/org.inkscape.Inkscape").mkdir(parents=True)
    assert main(["inkscape"]) == 0
    said = capsys.readouterr().err
    assert "Flatpak" in said and "Snap" not in said
