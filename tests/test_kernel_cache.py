"""Kernels are cached even where the install cannot be written to, and are never stale."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")

SCRIPT = """
import pathlib
from scip_spot import kernels
kernels.INSTALL = pathlib.Path(__file__).parent
kernels.provide_cache()
kernel = kernels.kernel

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


def test_a_kernel_is_compiled_again_when_what_it_takes_from_other_files_changes(tmp_path):
    def run(offset, factor):
        (tmp_path / "numbers_.py").write_text(f"OFFSET = {offset}\n")
        (tmp_path / "inner.py").write_text(f"{header}def scaled(x):\n    return {factor} * x\n")
        command = [sys.executable, "-B", tmp_path / "outer.py"]
        return subprocess.check_output(command, env={**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")})

    header = "from scip_spot.kernels import kernel\n@kernel\n"
    (tmp_path / "outer.py").write_text(
        f"from inner import scaled\nfrom numbers_ import OFFSET\n{header}def outer(x):\n    return scaled(x) + OFFSET\n"
        "print(outer(10), len(outer.stats.cache_hits))\n"
    )
    assert [run(1, 2), run(1, 2), run(1, 3), run(2, 3)] == [b"21 0\n", b"21 1\n", b"31 0\n", b"32 0\n"]
    assert len(list(tmp_path.rglob("*.nbi"))) == 2
