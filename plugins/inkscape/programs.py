"""Running scip-spot, and a second Inkscape that measures and exports."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

import inkex
from inkex.command import INKSCAPE_EXECUTABLE_NAME

RECORD = Path(__file__).with_name("command.json")  # written by `scip-spot inkscape`
REINSTALL = 'Run "scip-spot inkscape" in a terminal where scip-spot works.'


def installed_command() -> str:
    """The full path of scip-spot."""
    try:
        command = json.loads(RECORD.read_bytes())
    except (OSError, ValueError) as error:
        raise inkex.AbortExtension(f"The extension does not know where scip-spot is. {REINSTALL}") from error
    if sandbox := _sandbox():
        try:
            _run("scip-spot", [command, "--version"], RECORD.parent, _own_environment())
        except inkex.AbortExtension as error:
            raise inkex.AbortExtension(
                f"This Inkscape is a {sandbox}, whose sandbox keeps it from running scip-spot. Install Inkscape from "
                'your distribution\'s own packages, or save a copy as PDF and search that with "scip-spot review".'
            ) from error
    if not os.path.isfile(command):
        raise inkex.AbortExtension(f"scip-spot is no longer at {command}. {REINSTALL}")
    return command


def find(command: str, arguments: list[str], folder: Path) -> dict[str, Any]:
    """The JSON result of `scip-spot find`, run in that folder."""
    _run("scip-spot", [command, "find", *arguments, "--json=result.json"], folder, _own_environment())
    try:
        return json.loads((folder / "result.json").read_bytes())
    except (OSError, ValueError) as error:
        raise inkex.AbortExtension(f"scip-spot gave no result. {REINSTALL}") from error


def inkscape(arguments: list[str], folder: Path) -> str:
    """What Inkscape prints, run in that folder."""
    program = shutil.which(INKSCAPE_EXECUTABLE_NAME) or INKSCAPE_EXECUTABLE_NAME
    # SELF_CALL keeps it from handing the job to the Inkscape that is waiting for us.
    return _run("Inkscape's export", [program, *arguments], folder, {**os.environ, "SELF_CALL": "true"})


def _sandbox() -> str | None:
    return "Flatpak" if "FLATPAK_ID" in os.environ else "Snap" if "SNAP" in os.environ else None


def _own_environment() -> dict[str, str]:
    # Inkscape points these at its own Python, whose libraries would break ours.
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    return {**environment, "PYTHONIOENCODING": "utf-8"}


def _run(title: str, command: list[str], folder: Path, environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        raise inkex.AbortExtension(f"{command[0]} cannot be started ({error.strerror}). Install it again.") from error
    if done.returncode:
        lines = done.stderr.strip().splitlines() or [f"it stopped with status {done.returncode}"]
        raise inkex.AbortExtension(f"{title} failed: {lines[-1].replace('scip-spot: ', '', 1)}")
    return done.stdout
