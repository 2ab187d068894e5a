"""The files and commands of docs/plugins.md work as written."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs/plugins.md").read_text()


def test_the_guide_from_one_file_to_an_installed_package(tmp_path):
    work, site = tmp_path / "work", tmp_path / "site"
    work.mkdir()
    for example in ("office.pdf", "symbols/smoke.png"):
        shutil.copy(ROOT / "examples" / example, work)
    files = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.DOTALL | re.MULTILINE))
    assert len(files) == len(re.findall("```(python|toml)", GUIDE))
    for name, content in files.items():
        (work / name).write_text(content)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # pip installs beside this environment instead of into it.
        "PYTHONPATH": str(site),
        "PIP_TARGET": str(site),
        "PIP_NO_DEPS": "1",
    }
    if find_spec("hatchling"):
        environment["PIP_NO_BUILD_ISOLATION"] = "0"  # which pip reads as isolation off: it then needs no network
    for commands in re.findall(r"```sh\n(.*?)```", GUIDE, re.DOTALL):
        done = subprocess.run(["sh", "-ec", commands], cwd=work, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def read(name):
        return json.loads((work / name).read_text())

    origins = {plugin["name"]: (plugin["origin"], plugin["version"]) for plugin in read("plugins.json")["detector"]}
    assert origins["corners"] == ("my-detector", "0.1.0")
    truth = json.loads((ROOT / "examples/truth.json").read_text())["documents"][0]["instances"]
    placed = sum((each["label"], each["page"]) == ("Smoke detector", 1) and not each.get("ignore") for each in truth)
    for name in ("file.json", "installed.json"):
        assert [match["status"] for match in read(name)["matches"]].count("match") == placed
