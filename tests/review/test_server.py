"""`scip-spot review`, used as the page uses it."""

import asyncio
import csv
import io
import signal
import socket
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from functools import partial
from urllib.parse import unquote

import numpy as np
import openpyxl
import psutil
import pymupdf
import pytest
from PIL import Image
from serving import PLACES, SYMBOL, draw, is_alive, serving, until
from starlette.requests import ClientDisconnect

import scip_spot
from scip_spot.cli.launch import tune_process
from scip_spot.cli.main import main
from scip_spot.review.backend import ChildQueue
from scip_spot.review.child import Child
from scip_spot.review.work import Recipe, Work


def picture(server, path):
    return np.asarray(Image.open(io.BytesIO(server.client.get(f"/api/{path}").raise_for_status().content)))


def download(server, kind):
    answer = server.client.get(f"/api/export/{kind}")
    assert answer.status_code == 200, answer.text
    return unquote(answer.headers["content-disposition"].removeprefix("attachment; filename*=UTF-8''")), answer.content


def test_the_whole_job_on_a_protected_drawing(tmp_path):
    name = "Étage; 'a' <b>"
    draw(tmp_path / f"{name}.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame-42", owner_pw="sesame-42")
    with serving(tmp_path, f"{name}.pdf", "--password", "sesame-42", "--jobs", 1) as server:
        assert f"{name}.review has no password" in (tmp_path / "stderr.txt").read_text()
        symbol = server.ask("POST", "symbols", SYMBOL)["id"]
        server.ask("POST", "search", {"sheets": None})
        assert server.finish_search()["error"] is None
        state = server.ask("GET", "state")
        assert [(item["symbol"], item["status"]) for item in state["items"]] == [(symbol, "match")] * 3

        first, second, _ = (picture(server, f"items/{item['id']}/thumbnail") for item in state["items"])
        assert first.shape == (192, 192, 3)
        assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.7
        assert picture(server, f"examples/{state['symbols'][0]['examples'][0]['id']}/picture").min() < 128

        server.ask("POST", "decisions", {"items": [state["items"][1]["id"]], "decision": "rejected"})
        added = server.ask("POST", "matches", {"sheet": 1, "symbol": symbol, "box": [10, 80, 30, 100]})
        server.ask("PATCH", f"symbols/{symbol}", {"name": "pennant"})
        server.ask("PUT", "threshold", {"value": 0.4})
        server.ask("POST", "undo")
        assert server.ask("GET", "state")["threshold"] == 0.5
        assert server.ask("POST", "redo")["revision"] == server.ask("GET", "pulse")["revision"] > added["revision"]
        assert not any("sesame-42" in str([child.cmdline(), child.environ()]) for child in server.children())

    with serving(tmp_path, "--project", f"{name}.review", "--password", "sesame-42") as server:
        state = server.ask("GET", "state")
        assert (state["project"], state["threshold"]) == (f"{name}.review", 0.4)
        assert sorted(str(item["decision"]) for item in state["items"]) == ["None", "None", "added", "rejected"]
        assert state["sheets"][0]["protected"]
        file, content = download(server, "pdf")
        with pymupdf.open(stream=content) as document:
            assert document.needs_pass and document.authenticate("sesame-42")
            assert (file, len(document[0].annot_xrefs())) == (f"{name}.spotted.pdf", 3)
        rows = csv.DictReader(io.StringIO(download(server, "csv")[1].decode("utf-8-sig")))
        assert [row["symbol"] for row in rows] == ["pennant"] * 3
        assert openpyxl.load_workbook(io.BytesIO(download(server, "xlsx")[1])).sheetnames
        assert "symbols.json" in zipfile.ZipFile(io.BytesIO(download(server, "symbols")[1])).namelist()
    assert not list((tmp_path / "temp").glob("*/*"))
    assert not any(b"sesame-42" in file.read_bytes() for file in tmp_path.iterdir() if file.is_file())


def test_tiles_cover_the_sheet_and_follow_its_file(tmp_path):
    file = draw(tmp_path / "plan.pdf")
    with serving(tmp_path, file) as server, scip_spot.Pictures() as pictures:
        tiles = [picture(server, f"sheets/1/tile?scale=4&x={x}&y=0") for x in (0, 1)]
        assert [tile.shape for tile in tiles] == [(480, 512, 3), (480, 290, 3)]
        assert (np.hstack(tiles) == pictures.crop(file, 1, (0, 0, 200.5, 120), 4)).all()
        assert tiles[0][120, 80].tolist() == [0, 0, 255]
        assert picture(server, "sheets/1/crop?box=10,10,40,25&size=100").shape == (50, 100, 3)

        symbol = server.ask("POST", "symbols", SYMBOL)["id"]
        server.ask("POST", "matches", {"sheet": 1, "symbol": symbol, "box": [77, 27, 99, 53]})
        draw(file, places=PLACES[:1])
        server.client.get("/api/sheets/1/tile?scale=4&x=0&y=0")
        assert server.ask("GET", "state")["items"] == []


def test_a_store_is_reviewed_with_symbols_from_the_command_line(tmp_path):
    files = [draw(tmp_path / "a.pdf"), draw(tmp_path / "b.pdf", places=PLACES[:2])]
    scip_spot.index(files, store=tmp_path / "set", jobs=1)
    with serving(tmp_path, "--store", "set", "--symbol", "flag=a.pdf@1:17,17,39,43", "--jobs", 1) as server:
        server.ask("POST", "search")
        assert server.finish_search()["error"] is None
        state = server.ask("GET", "state")
        assert (state["project"], len(state["items"])) == ("set.review", 5)
        name, content = download(server, "pdf")
    assert name == "set.spotted.zip"
    assert zipfile.ZipFile(io.BytesIO(content)).namelist() == ["a.spotted.pdf", "b.spotted.pdf"]


def start_long_search(server):
    """The server's children, once the search's two workers are among them."""
    server.ask("POST", "symbols", SYMBOL)
    server.ask("POST", "search")
    until(lambda: server.search()["done"] > 1)  # The workers start after the first sheet.
    assert server.search()["total"] == 200
    (searcher,) = (child for child in psutil.Process(server.process.pid).children() if len(child.children()) >= 2)
    return [searcher, *searcher.children()]


def test_a_search_can_be_cancelled_or_die_and_the_server_goes_on(tmp_path):
    with serving(tmp_path, draw(tmp_path / "plan.pdf", pages=200), "--jobs", 2) as server:
        searching = start_long_search(server)
        assert server.client.post("/api/search").status_code == 409
        server.ask("DELETE", "search")
        assert (server.search()["running"], server.search()["error"]) == (False, None)
        until(lambda: not any(map(is_alive, searching)), 10)
        assert 0 < len(server.ask("GET", "state")["items"]) < 600

        searching = start_long_search(server)
        searching[0].kill()
        assert "died" in server.finish_search()["error"]
        until(lambda: not any(map(is_alive, searching)), 10)

        server.ask("POST", "search", {"sheets": [200]})
        assert server.finish_search()["error"] is None
        assert sum(item["sheet"] == 200 for item in server.ask("GET", "state")["items"]) == 3


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_child_outlives_the_server(tmp_path, ending, status):
    with serving(tmp_path, draw(tmp_path / "plan.pdf", pages=200), "--jobs", 2) as server:
        picture(server, "sheets/1/tile?scale=1&x=0&y=0")
        start_long_search(server)
        children = server.children()
        server.process.send_signal(ending)
        assert server.process.wait(30) == status
        until(lambda: not any(map(is_alive, children)), 10)
    assert ending == signal.SIGKILL or not list((tmp_path / "temp").iterdir())


def test_a_request_that_is_given_up_while_it_waits_is_skipped():
    free, done, gone = threading.Event(), [], set()

    class Slow:
        def call(self, name):
            assert free.wait(30)
            done.append(name)

    class Asker(str):
        async def is_disconnected(self):
            return self in gone

    async def ask():
        line = ChildQueue(Slow())
        calls = [asyncio.create_task(line.call(name, unless_gone=Asker(name))) for name in "abc"]
        await asyncio.sleep(0.01)
        gone.add("b")
        free.set()
        return await asyncio.gather(*calls, return_exceptions=True)

    assert isinstance(asyncio.run(ask())[1], ClientDisconnect)
    assert done == ["a", "c"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "nothing to review"),
        (["missing.pdf"], "missing.pdf"),
        (["notes.txt"], "not a PDF"),
        (["--project", "missing.review"], "missing.review"),
        (["plan.pdf", "--project", "notes.txt"], "notes.txt"),
        (["plan.pdf", "--port", "BUSY"], "already in use"),
        (["plan.pdf", "--port", "70000"], "--port"),
        (["plan.pdf", "--detector", "none"], "none"),
        (["plan.pdf", "--jobs", "0"], "jobs"),
    ],
)
def test_a_bad_start_is_one_line_and_leaves_nothing(arguments, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("scip_spot.review.server.serve", lambda *_, **__: pytest.fail("it was served"))
    draw(tmp_path / "plan.pdf")
    (tmp_path / "notes.txt").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["review", *(text.replace("BUSY", str(busy.getsockname()[1])) for text in arguments)]) != 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n"), words in error) == ("", 1, True), error
    assert sorted(file.name for file in tmp_path.iterdir()) == ["notes.txt", "plan.pdf"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_child_knows_every_password_that_was_typed(tmp_path):
    files = [
        str(draw(tmp_path / f"{word}.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw=word))
        for word in ("one", "two")
    ]
    typed = iter(["one", "two"])
    project = scip_spot.Project(tmp_path / "set.review", files, ask_password=lambda _: next(typed))
    recipe = Recipe(project.path, None, project.passwords, scip_spot.Settings(), 1, tune_process)
    child = Child(partial(Work, recipe))
    try:
        assert [sheet.problem for sheet in child.call("change", "state").sheets] == [None, None]
    finally:
        child.end()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a child ends when it next gets the GIL")
def test_a_child_that_holds_the_gil_ends_with_the_server():
    code = (
        "import functools, re; from scip_spot.review.child import Child\n"
        "child = Child(functools.partial(re.compile, '(a+)+b'))\n"
        "print(child.call('findall', 'ab'), flush=True); child.call('findall', 'a' * 40)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"['a']\n"
        (child,) = psutil.Process(parent.pid).children()
        idle = child.cpu_times().user
        until(lambda: child.cpu_times().user > idle + 0.05, 30)
        parent.kill()
    try:
        until(lambda: not is_alive(child), 10)
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()
