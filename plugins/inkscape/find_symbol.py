"""What Inkscape starts. It checks the Python and the Inkscape that it was given, and never shows a traceback."""

import os
import shutil
import subprocess
import sys

OLDEST = (1, 2)


def main() -> None:
    try:
        import inkex
    except Exception as error:  # A library that does not suit this Python may raise anything.
        sys.exit(run_in_another_python(error))
    # Before 1.2, inkex may state no version.
    if tuple(map(int, getattr(inkex, "__version__", "0").split(".")[:2])) < OLDEST:
        sys.exit("Find Symbol needs Inkscape 1.2 or later. Upgrade Inkscape, from inkscape.org.")
    try:
        from effect import FindSymbol

        FindSymbol().run()
    except Exception as error:
        sys.exit(f'Find Symbol failed ({error!r}). It needs Inkscape 1.2 or later; run "scip-spot inkscape" again.')


def run_in_another_python(cause: Exception) -> "int | str":
    """Inkscape takes the first Python on the PATH, which may be a virtual environment's. Return how to exit."""
    for folder in dict.fromkeys([*os.get_exec_path(), *os.defpath.split(os.pathsep)]):
        python = shutil.which("python3", path=folder)
        if python and os.path.isabs(python) and python != sys.executable and has_inkex(python):
            return subprocess.call([python, *sys.argv])
    return (
        f"Inkscape's extensions cannot run in {sys.executable} ({cause}). Start Inkscape from the desktop, or with no "
        "virtual environment active, or install lxml, cssselect, numpy and packaging for that Python."
    )


def has_inkex(python: str) -> bool:
    try:
        return not subprocess.run([python, "-c", "import inkex"], input=b"", capture_output=True).returncode
    except OSError:
        return False


if __name__ == "__main__":
    main()
