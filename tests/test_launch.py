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


def test_forked_workers_give_the_same_result(expected):
    last_line(LAUNCH, jobs=2)
    assert json.loads(Path("found.json").read_text()) == expected


def test_linear_algebra_is_not_loaded_until_another_kernel_uses_it():
    code = (
        "import numba, numpy as np\n"
        "before, ones = 'scipy.linalg' in sys.modules, np.ones(3)\n"
        "print(before, numba.njit(lambda a: np.correlate(a, a)[0] + np.linalg.det(np.outer(a, a)) + a @ a)(ones))"
    )
    assert last_line(LAUNCH + code, jobs=1) == "False 6.0"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_process_with_foreign_threads_is_not_forked():
    code = (
        "import _thread, time\nfrom scip_spot.api.parallel.forking import can_fork\n"
        "before = can_fork()\n_thread.start_new_thread(time.sleep, (60,))\nprint(before, can_fork())"
    )
    assert last_line(LAUNCH + code, jobs=1) == "True False"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_work_done_ahead_is_done_in_a_copy_or_else_here():
    code = """
import os, time, psutil
from scip_spot.api.parallel.forking import ahead, allow_forking
allow_forking()
here = os.getpid()
for work in (os.getpid, lambda: here // (os.getpid() == here), lambda: here if os.getpid() == here else os._exit(9)):
    with ahead(work) as outcome:
        print(outcome() == here, end=" ")
with ahead(lambda: time.sleep(600)):
    pass
print(not psutil.Process().children())
"""
    assert last_line(code, jobs=1) == "False True True True"


def test_an_example_that_cannot_be_read_ahead_fails_as_usual(capsys):
    Path("set/3.png").write_bytes(Path("set/3.png").read_bytes()[:600])
    status = main([*FIND, "--jobs", "1", "--json", "found.json"])
    command = [Path(sys.executable).with_name("scip-spot"), *FIND, "--jobs", "2", "--json", "found.json"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, run.stderr.splitlines()) == (status, capsys.readouterr().err.splitlines()[-1:])
    assert status and "3.png" in run.stderr
