"""Kernels are cached even where the install cannot be written to."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")

SCRIPT = """
import pathlib
from scip_spot.cli import kernel_cache
kernel_cache.INSTALL = pathlib.Path(__file__).parent
kernel_cache.provide_kernel_cache()
from scip_spot.spotting.kernels import kernel

@kernel
def double(value):
    return 2 * value

print(double(2), len(double.stats.cache_hits))
"""


@pytest.mark.parametrize(("home", "place"), [("home", "home"), ("__pycache__/home", "temp")])
def test_a_second_run_compiles_nothing(tmp_path, home, place):
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "__pycache__").touch()  # A file in a folder's place stops even root.
    (tmp_path / "temp").mkdir()
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / home), "TMPDIR": str(tmp_path / "temp")}
    environment.pop("NUMBA_CACHE_DIR", None)
    runs = [subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment) for _ in range(2)]
    assert runs == [b"4 0\n", b"4 1\n"]
    assert list((tmp_path / place).rglob("*.nbi"))
