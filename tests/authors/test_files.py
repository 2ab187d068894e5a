"""Plugins in single files: with several jobs, on a cluster, with a store, and when they are broken."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import scip_spot
from scip_spot import Example, PluginError, Settings, UsageError
from scip_spot.cli.main import main
from scip_spot.host.registry import build_pipeline
from scip_spot.spotting.describe import vocabulary

FLAG = np.array([(0, 60), (0, 0), (48, 16), (0, 32), (0, 60), (28, 60), (28, 46)])
EXAMPLES = [Example("flag", "set/0.png", box=(34, 34, 94, 106))]
PAGES = 14
FLAGS = ["--plugin", "mine.py", "--detector", "mine", "--index", "nearest"]
FIND = ["find", "set", "--symbol", "flag=set/0.png@1:34,34,94,106", "--json", "out.json"]
SOURCE = """\
import os
import threading
from dataclasses import dataclass
from scip_spot.plugin import hookimpl
from scip_spot_plugins.dog import Dog

class Awkward(Exception):
    def __init__(self, one, other):
        super().__init__(one)
        self.lock = threading.Lock()

@dataclass(frozen=True)
class Mine(Dog):
    name = "mine"
    only_in: int = 0

    def detect(self, view):
        if self.only_in not in (0, os.getpid()):
            raise Awkward("not here", 2)
        return super().detect(view)

@hookimpl
def scip_spot_detectors():
    return [Mine]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(SOURCE)
    Path("set").mkdir()
    for number in range(PAGES):
        image = np.full((300, 400), 255, np.uint8)
        cv2.polylines(image, [FLAG + 40, FLAG + 130 + 6 * number], False, 0, 2, cv2.LINE_AA)
        cv2.imwrite(f"set/{number}.png", image)


def mine(**options):
    options = {f"mine.{name}": value for name, value in options.items()}
    return Settings(detector="mine", index="nearest", options=options, sizes=(1, 1), plugin_files=["mine.py"])


def search(drawings="set", settings=None, **keywords):
    result = scip_spot.find(drawings, EXAMPLES, settings=settings or mine(), **keywords)
    assert result.counts() == {"flag": 2 * PAGES}
    return result.pages


def edit():
    Path("mine.py").write_text(SOURCE.replace("super().detect(view)", "super().detect(view)[::-1]"))


def check_workers(**keywords):
    assert search(**keywords) == search(jobs=1)
    with pytest.raises(PluginError, match=r"detector 'mine' .* \(Awkward: not here, at .*mine\.py:19\)"):
        search(settings=mine(only_in=os.getpid()), **keywords)


def test_fresh_workers_load_the_file_and_report_its_failure():
    check_workers(jobs=2)


def test_the_command_line_forks_workers_that_have_the_file():
    command = [Path(sys.executable).with_name("scip-spot"), "index", "set", "--store", "store", "-j", "2", *FLAGS]
    subprocess.run(command, check=True)
    assert search((), store="store", jobs=1) == search(jobs=1)


def test_a_cluster_loads_the_file_and_must_have_the_clients_code(tmp_path):
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path) as cluster:
        check_workers(scheduler=cluster.scheduler_address)
        with pytest.raises(PluginError, match="a worker has the detector 'mine' from file"):
            search(scheduler=cluster.scheduler_address, progress=lambda _: edit())


def test_a_store_follows_the_files_content_and_never_runs_it():
    Path("mine.py").write_text(SOURCE + "open('ran', 'w').close()")
    scip_spot.index("set", "store", settings=mine(), jobs=1)
    Path("ran").unlink()
    command = [Path(sys.executable).with_name("scip-spot"), FIND[0], "--store", "store", *FIND[2:]]
    assert "other plugins or options (mine" in subprocess.run(command, capture_output=True, text=True).stderr
    assert not Path("ran").exists()

    Path("mine.py").rename("moved.py")
    search((), replace(mine(), plugin_files="moved.py"), store="store", jobs=1)
    edit()
    with pytest.raises(UsageError, match="index again"):
        search((), store="store")
    assert scip_spot.index("set", "store", settings=mine(), jobs=1).described == PAGES


def test_a_vocabulary_is_fitted_once_for_each_edit_and_says_so(tmp_path, monkeypatch, capsys):
    shipped = vocabulary.load(build_pipeline(Settings()))
    monkeypatch.setattr(vocabulary, "user_cache_path", lambda _: tmp_path / "cache")
    monkeypatch.setattr(vocabulary, "fit", lambda *_, **__: shipped)

    def fits():
        assert main(["index", "set/0.png", "--store", "store", *FLAGS[:4]]) == 0
        return capsys.readouterr().err.count("Fitting a vocabulary")

    assert (fits(), fits()) == (1, 0)
    edit()
    assert (fits(), fits()) == (1, 0)


def test_rank_takes_a_file():
    assert main(["rank", "set/0.png", "--in", "set", "--top", "1", *FLAGS]) == 0


@pytest.mark.parametrize(
    ("source", "reason"),
    [("\nimport absent", "ModuleNotFoundError"), ("\ndef (", "SyntaxError"), ("\nraise SystemExit", "SystemExit")],
)
def test_a_broken_file_is_named_and_stops_only_runs_that_need_it(capsys, source, reason):
    Path("mine.py").write_text(source)
    for arguments, status in [
        ([*FIND, *FLAGS], 1),
        ([*FIND, *FLAGS[:2], "--pages", "1", "--sizes", "1", "-j", "1"], 0),
        (["plugins", *FLAGS[:2]], 0),
    ]:
        assert main(arguments) == status
        said = capsys.readouterr().err
        assert reason in said
        assert "mine.py:2" in said


def test_a_missing_file_is_wrong_usage():
    with pytest.raises(UsageError, match=r"absent\.py cannot be read"):
        scip_spot.plugins(plugin_files=["absent.py"])


def test_a_file_named_like_a_library_does_not_hide_it():
    Path("mine.py").rename("threading.py")
    assert scip_spot.plugins(plugin_files=["threading.py"]).choose("detector", "mine").origin.endswith("threading.py")
