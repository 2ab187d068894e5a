"""A first run says that it compiles, and shares the work with processes that end with it."""

import subprocess
import sys
from pathlib import Path

import pytest
from numba import njit

from scip_spot.kernels import leaf
from scip_spot.run.compiling import EXPECTED, NOTICE, compiling

ROOT = Path(__file__).parent.parent
KERNELS = "from scip_spot.kernels import kernel\n" + "".join(
    f"@kernel\ndef {name}(value):\n    return value + 1\n" for name in ("early", "late")
)
# It has no main guard.
SCRIPT = """
import pathlib, sys, time
import psutil
import own
from scip_spot.run import compiling

def workers():
    return sum("popen_loky" in " ".join(each.cmdline()) for each in psutil.Process().children())

compiling.EXPECTED, jobs = pathlib.Path("kernels.txt"), int(sys.argv[1])
with compiling.compiling(print, jobs):
    own.early(1)
    during = workers()
    while during and not any(pathlib.Path().rglob("own.late*.nbc")):
        time.sleep(0.05)
    own.late(1)
print(during, len(own.late.stats.cache_hits), workers())
"""


def test_compiling_is_announced_once_and_running_is_not():
    increase, said = njit(lambda value: value + 1), []
    for values in ([1, 1.0], [1]):
        with compiling(said.append):
            assert [increase(value) for value in values] == [2] * len(values)
    assert [line for line in said if "%" not in line] == [NOTICE]


@pytest.mark.skipif(sys.platform == "win32", reason="tells workers by their command line")
@pytest.mark.parametrize(("jobs", "said"), [(1, [f"{NOTICE} (20%)", "0 0 0"]), (2, ["1 1 0"])])
def test_a_spare_core_compiles_the_later_kernels_whatever_stale_lines_are_listed(tmp_path, monkeypatch, jobs, said):
    (tmp_path / "own.py").write_text(KERNELS)
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "kernels.txt").write_text("own early (int64,)\nown late (int64,)\nown gone (int64,)\n")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    command = [sys.executable, "script.py", str(jobs)]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (run.stdout.splitlines(), run.stderr) == ([NOTICE, *said], "")


def test_the_expected_kernels_are_those_that_a_search_calls(tmp_path):
    subprocess.run([sys.executable, ROOT / "training/list_kernels.py", tmp_path / "kernels.txt"], check=True)
    called = (tmp_path / "kernels.txt").read_text().splitlines()
    assert called == EXPECTED.read_text().splitlines(), "run training/list_kernels.py"


@leaf
def scaled(value, factor):
    return value * factor


@njit
def scaled_twice(value):
    return scaled(value, 2) + scaled(value, 3)


def test_a_kernel_is_not_compiled_again_for_each_number_that_it_is_given():
    assert scaled_twice(1) == 5
    assert len(scaled.signatures) == 1
