"""The command line as people type it, and stop it."""

import os
import signal
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from scip_spot.cli.flags import parse_region
from scip_spot.cli.symbols import parse_symbol, read_examples
from scip_spot.drawings.files import list_drawings
from scip_spot.errors import DrawingError, OutputError
from scip_spot.paths import extended
from scip_spot.reports.atomic import check_outputs
from scip_spot.sqlite import connect

ACCENTED = unicodedata.normalize("NFD", "[2026] Küche/E2.pdf")
FILES = [ACCENTED, ACCENTED.replace("E2", "E10"), "plan.pdf"]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path(ACCENTED).parent.mkdir()
    for file in (*FILES, "notes.txt"):
        Path(file).touch()


@pytest.mark.parametrize("typed", ["[2026] Küche/E2.pdf", r"[2026] küche\e2.PDF", f' "{ACCENTED}" ', f"~/{ACCENTED}"])
def test_a_path_in_any_spelling_is_one_drawing(typed):
    [file], _ = list_drawings([typed, ACCENTED])
    assert os.path.samefile(file, ACCENTED)
    assert os.path.samefile(parse_symbol(f"door={typed}@1").source, ACCENTED)


@pytest.mark.parametrize(
    ("wildcard", "files"),
    [("*/*.pdf", FILES[:2]), (r"[2026]*\E?.pdf", FILES[:1]), ("*", FILES), ("**/*.pdf", FILES), ("[2026]*", FILES[:2])],
)
def test_a_wildcard_lists_drawings_in_sheet_order(wildcard, files):
    assert list(map(Path, list_drawings([wildcard])[0])) == list(map(Path, files))


def test_a_wildcard_that_fits_nothing_is_named():
    with pytest.raises(DrawingError, match=r"\*\.png: no PDF"):
        list_drawings(["*.png"])


def test_a_wildcard_gives_several_examples():
    examples, _, _ = read_examples(["*/*.pdf", "door=p*.pdf"], None, None, None, None, input)
    assert [example.name for example in examples] == ["E10", "E2", "door"]


@pytest.mark.parametrize("corners", ["47,45,17,19", "17,45,47,19", " 47 , 19 , 17 , 45 "])
def test_any_two_opposite_corners_are_the_same_box(corners):
    example = parse_symbol(f"door = plan.pdf @ 1 :{corners}")
    assert (example.name, example.box, parse_region(corners)) == ("door", (17, 19, 47, 45), (17, 19, 47, 45))


@pytest.mark.parametrize(
    ("path", "long"),
    [
        ("C:/jobs/../plans/a.pdf", r"\\?\C:\plans\a.pdf"),
        (r"\\server\share\a.pdf", r"\\?\UNC\server\share\a.pdf"),
        (r"\\?\C:\a.pdf", r"\\?\C:\a.pdf"),
    ],
)
def test_the_long_form_of_a_windows_path(path, long):
    assert extended(path) == long


def test_a_database_opens_where_its_path_starts_like_a_server(tmp_path):
    connect(f"/{tmp_path.as_posix()}/a?b#c%20.db", True, 1).execute("CREATE TABLE t (x)")
    assert Path("a?b#c%20.db").stat().st_size


def test_an_output_on_a_missing_drive_is_refused_in_words(monkeypatch):
    monkeypatch.setattr(Path, "exists", lambda _: False)
    with pytest.raises(OutputError, match="there is no drive"):
        check_outputs(["out.csv"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    "library",
    [
        "press()",
        "try: press()\nexcept KeyboardInterrupt: raise ImportError('numpy failed to load')",
        "type('Finalised', (), {'__del__': lambda _: press()})()\nwhile True: time.sleep(0.01)",
    ],
    ids=["passed on", "disguised", "swallowed"],
)
def test_ctrl_c_while_a_library_loads_stops_quietly(library):
    Path("typer.py").write_text(f"import signal, time\npress = lambda: signal.raise_signal(signal.SIGINT)\n{library}")
    run = subprocess.run(
        [sys.executable, "-c", "from scip_spot.cli.launch import launch; raise SystemExit(launch())"],
        capture_output=True,
        timeout=30,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (run.returncode, run.stderr) == (130, b"")
