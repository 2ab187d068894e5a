"""Running the real command, on drawings made here."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx
import psutil
import pymupdf

COMMAND = [sys.executable, "-c", "import sys; from scip_spot.cli.launch import launch; sys.exit(launch())", "review"]
FLAG = [(0, 20), (0, 0), (16, 5), (0, 11), (0, 20), (9, 20), (9, 15)]
PLACES = [(20, 20), (80, 30), (130, 70)]
SYMBOL = {"name": "flag", "sheet": 1, "box": [17, 17, 39, 43]}


def draw(path, pages=1, places=PLACES, **saving):
    with pymupdf.open() as document:
        for _ in range(pages):
            page = document.new_page(width=200.5, height=120)
            for left, top in places:
                page.draw_polyline([(left + x, top + y) for x, y in FLAG], color=(0, 0, 1), width=0.6, closePath=False)
        document.save(path, **saving)
    return path


def until(condition, seconds=300):
    """The condition's first true value. The wait is long enough for the kernels to compile."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@dataclass
class Running:
    process: subprocess.Popen
    address: httpx.URL
    client: httpx.Client

    def ask(self, method, path, body=None):
        answer = self.client.request(method, f"/api/{path}", json=body)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def search(self):
        return self.ask("GET", "pulse")["search"]

    def finish_search(self):
        until(lambda: not self.search()["running"])
        return self.search()

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)


@contextmanager
def serving(folder, *arguments, browser=None):
    (folder / "temp").mkdir(exist_ok=True)
    environment = {**os.environ, "TMPDIR": str(folder / "temp"), "BROWSER": browser or ""}
    command = [*COMMAND, *map(str, arguments), *([] if browser else ["--no-browser"])]
    with (
        open(folder / "stderr.txt", "w") as stderr,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=stderr) as process,
    ):
        try:
            address = httpx.URL(process.stdout.readline().decode().strip())
            assert address.host == "127.0.0.1", (folder / "stderr.txt").read_text()
            headers = {"X-Token": address.params["token"]}
            root = address.copy_with(query=None)
            with httpx.Client(base_url=root, headers=headers, timeout=300, trust_env=False) as client:
                yield Running(process, address, client)
        finally:
            process.kill()
    assert "Traceback" not in (folder / "stderr.txt").read_text()
