"""Run the example, the tests or the linters on any system, in a .venv that is set up first: python tasks.py test"""

import argparse
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BIN = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
INSTALL = "python -m pip install --quiet --disable-pip-version-check --editable .[dev]"
TASKS = {
    "example": ["scip-spot find examples/office.pdf --symbols examples/symbols -o office.spotted.pdf"],
    "test": ["python -m pytest --numprocesses auto --dist loadfile"],
    "lint": ["ruff check .", "ruff format --check .", "mypy"],
    "picture": ["python examples/make_screenshot.py"],
}


def run(command: str) -> None:
    program, *arguments = command.split()
    if status := subprocess.run([BIN / program, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def set_up() -> None:
    """Install the project, unless that was done since its requirements last changed."""
    stamp = BIN.parent / ".installed"
    if not stamp.exists() or stamp.stat().st_mtime < (ROOT / "pyproject.toml").stat().st_mtime:
        venv.create(BIN.parent, with_pip=True, symlinks=sys.platform != "win32")
        run(INSTALL)
        stamp.touch()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    chosen = parser.parse_args().tasks
    set_up()
    for task in chosen:
        for line in TASKS[task]:
            run(line)
