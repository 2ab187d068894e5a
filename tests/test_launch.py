"""The command's shortcuts for the whole process change no result."""

import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from scip_spot.cli.main import main

FLAG = np.array([(0, 60), (0, 0), (48, 16), (0, 32), (0, 60), (28, 60), (28, 46)])
FIND = ["find", "set", "--symbol", "flag=set/3.png@1:34,34,94,106"]
LAUNCH = "import sys\nfrom scip_spot.cli.launch import launch\nassert launch() == 0\n"


@pytest.fixture(autouse=True)
def expected(tmp_path, monkeypatch):
    """A search without the shortcuts, which also leaves the kernels in the cache."""
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    for number in range(8):
        image = np.full((300, 400), 255, np.uint8)
        cv2.polylines(image, [FLAG + 40, FLAG + 130 + 6 * number], False, 0, 2, cv2.LINE_AA)
        cv2.imwrite(f"set/{number}.png", image)
    assert main([*FIND, "--jobs", "1", "--json", "expected.json"]) == 0
    return json.loads(Path("expected.json").read_text())


def last_line(code, jobs):
    command = [sys.executable, "-c", code, *FIND, "--jobs", str(jobs), "--json", "found.json"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1]


def test_workers_give_the_same_result(expected):
    last_line(LAUNCH, jobs=2)
    assert json.loads(Path("found.json").read_text()) == expected


def test_an_example_that_cannot_be_read_ahead_fails_as_usual(capsys):
    Path("set/3.png").write_bytes(Path("set/3.png").read_bytes()[:600])
    status = main([*FIND, "--jobs", "1", "--json", "found.json"])
    command = [Path(sys.executable).with_name("scip-spot"), *FIND, "--jobs", "2", "--json", "found.json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr.splitlines()) == (status, capsys.readouterr().err.splitlines()[-1:])
    assert status and "3.png" in run.stderr


def test_a_plain_search_leaves_scipys_linear_algebra_unloaded_but_usable():
    code = LAUNCH + "loaded = 'scipy.linalg' in sys.modules\nimport scipy.linalg.cython_blas\nprint(loaded)"
    assert last_line(code, jobs=1) == "False"
