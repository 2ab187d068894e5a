"""`scip-spot inkscape`"""

import json
import os
import shutil
import sys
from importlib.metadata import files
from pathlib import Path
from typing import Annotated

import typer

from scip_spot.cli.terminal import say
from scip_spot.errors import OutputError, SpotError
from scip_spot.reports.atomic import Staging, writing

SUBFOLDER = "scip-spot"
RECORD = "command.json"  # tells the extension where scip-spot is, and tells us that the subfolder is ours
SANDBOXES = {"Flatpak": ".var/app/org.inkscape.Inkscape", "Snap": "snap/inkscape"}  # their folders in the home


def inkscape(
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Inkscape's user extensions folder, if not the usual one.")
    ] = None,
    uninstall: Annotated[bool, typer.Option("--uninstall", help="Remove the extension.")] = False,
) -> None:
    """Install Extensions > Find Symbol in Inkscape."""
    target = (folder.expanduser() if folder else _profile() / "extensions") / SUBFOLDER
    contents = {file.name: file.read_bytes() for file in _source().iterdir() if file.suffix in (".py", ".inx")}
    with writing(target):
        ours = (target / RECORD).is_file()
        if uninstall and not ours:
            say(f"The extension is not installed in {target.parent}.")
        elif uninstall:
            _remove(target, [*contents, RECORD])
            say(f"Removed the extension from {target.parent}.")
        elif not ours and any((target / name).exists() for name in contents):
            raise OutputError(f"{target}: it holds files that scip-spot did not install; move them, and try again")
        else:
            with Staging(force=True) as staging:
                for name, content in {**contents, RECORD: json.dumps(_command()).encode()}.items():
                    staging.write(target / name, content)
            say(f"Installed in {target}. Restart Inkscape, and choose Extensions > Find Symbol.")
            for kind, home in SANDBOXES.items():
                if not folder and (Path.home() / home).is_dir():
                    say(
                        f"Inkscape's {kind} will not see it, and its sandbox may keep it from running scip-spot. "
                        "Install Inkscape from your distribution's own packages, or try --folder with the folder that "
                        "Preferences > System shows."
                    )


def _remove(target: Path, names: list[str]) -> None:
    """Anything else that the user keeps in the folder stays."""
    for name in names:
        (target / name).unlink(missing_ok=True)
    shutil.rmtree(target / "__pycache__", ignore_errors=True)
    if not any(target.iterdir()):
        target.rmdir()


def _profile() -> Path:
    """Where Inkscape keeps the user's settings."""
    if chosen := os.environ.get("INKSCAPE_PROFILE_DIR"):
        return Path(chosen)
    if sys.platform == "win32":
        return Path(os.environ["APPDATA"], "inkscape")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/org.inkscape.Inkscape/config/inkscape"
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "inkscape")


def _source() -> Path:
    """The extension's files: beside the package in a wheel, or else in the checkout."""
    root = Path(__file__).parents[2]
    return root / "scip_spot_inkscape" if (root / "scip_spot_inkscape").is_dir() else root / "plugins/inkscape"


def _command() -> str:
    """The full path of this installation's program, since an Inkscape started from the desktop has another PATH."""
    for file in files("scip-spot") or []:
        if file.name in ("scip-spot", "scip-spot.exe") and os.path.isfile(path := str(file.locate())):
            return os.path.realpath(path)
    raise SpotError("the scip-spot program is not where it was installed; install it again with pip")
