"""Pages searched by threads, by processes and on a cluster give the same result."""

import os
import pickle
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import psutil
import pymupdf
import pytest

import scip_spot
from scip_spot import Example, Output, SpotError, UsageError, WorkerError
from scip_spot.run.parallel import cluster, jobs
from scip_spot.run.parallel.workers import TASKS_A_WORKER, run_tasks

FLAG = np.array([(0, 60), (0, 0), (48, 16), (0, 32), (0, 60), (28, 60), (28, 46)])
EXAMPLES = [Example("flag", "set/3.png", box=(34, 34, 94, 106))]
PAGES = 14


@pytest.fixture(autouse=True)
def drawings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("set").mkdir()
    for number in range(PAGES):
        image = np.full((300, 400), 255, np.uint8)
        cv2.polylines(image, [FLAG + 40, FLAG + 130 + 6 * number], False, 0, 2, cv2.LINE_AA)
        cv2.imwrite(f"set/{number}.png", image)


def search(drawings="set", examples=EXAMPLES, **keywords):
    result = scip_spot.find(drawings, examples, **keywords)
    assert result.counts()["flag"] >= PAGES
    return result.pages


def children():
    return [child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())]


def when_done(count, action):
    return lambda step: action() if step.done == count else None


def test_any_number_of_jobs_gives_the_same_result():
    alone, seen = search(jobs=1), []
    assert search(jobs=2, progress=when_done(5, lambda: seen.extend(children()))) == alone
    assert len(seen) == 2
    assert not children()


def test_threads_give_the_same_result_and_explanations_need_no_process(monkeypatch):
    alone = scip_spot.find("set/3.png", EXAMPLES, jobs=1).pages
    assert scip_spot.find("set/3.png", EXAMPLES, jobs=3).pages == alone
    monkeypatch.setattr(jobs, "PAGES_A_PROCESS", 1)
    scip_spot.find(["set/0.png", "set/1.png"], EXAMPLES, jobs=2, output=Output(explain="why"))
    assert sorted(os.listdir("why")) == ["0-page-1", "1-page-1"]


def test_a_store_gives_the_same_matches_in_any_process():
    scip_spot.index("set", "store", jobs=1)
    direct = [(Path(page.file).name, [match.box for match in page.matches]) for page in search(jobs=1)]
    for count in (1, 2):
        stored = search((), store="store", jobs=count)
        assert sorted((Path(page.file).name, [match.box for match in page.matches]) for page in stored) == sorted(
            direct
        )


def test_a_script_needs_no_main_guard_and_images_need_no_pdf_library():
    Path("script.py").write_text(
        "import sys, scip_spot\nprint('started')\n"
        "example = scip_spot.Example('flag', 'set/3.png', box=(34, 34, 94, 106))\n"
        "result = scip_spot.find('set', [example], jobs=2, output=scip_spot.Output(json='r.json', csv='r.csv'))\n"
        "print(len(result.pages), *{'pymupdf', 'sklearn', 'xlsxwriter', 'distributed'} & set(sys.modules))\n"
    )
    run = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert (run.stdout.split(), run.stderr) == (["started", str(PAGES)], "")


def test_a_dying_worker_is_one_clear_error_and_leaves_no_output():
    with pytest.raises(WorkerError, match="--jobs 1"):
        search(jobs=2, output=Output(json="r.json"), progress=when_done(2, lambda: children()[0].kill()))
    assert os.listdir() == ["set"]


def test_ctrl_c_ends_the_workers_and_leaves_no_output():
    with pytest.raises(KeyboardInterrupt):
        search(jobs=2, output=Output(json="r.json"), progress=when_done(2, partial(signal.raise_signal, signal.SIGINT)))
    assert (os.listdir(), children()) == (["set"], [])


def test_tasks_are_taken_only_a_few_ahead_and_come_back_in_order():
    tasks = iter(range(-100, 0))
    outcomes = run_tasks(partial, abs, tasks, 2)
    assert [next(outcomes), next(outcomes)] == [100, 99]
    outcomes.close()
    assert next(tasks) == -100 + 2 * TASKS_A_WORKER + 1


@pytest.mark.parametrize("kind", SpotError.__subclasses__())
def test_errors_survive_pickling(kind):
    copy = pickle.loads(pickle.dumps(kind("why")))
    assert (type(copy), str(copy)) == (kind, "why")


@pytest.mark.parametrize(
    ("pages", "pixels", "shared"), [(2, 9e6, (1, 8)), (6, 9e6, (2, 4)), (99, 9e6, (8, 1)), (99, 5e8, (1, 8))]
)
def test_few_or_huge_pages_get_threads_instead_of_processes(monkeypatch, pages, pixels, shared):
    monkeypatch.setattr(jobs, "free_bytes", lambda: 8 * 10**9)
    assert jobs.share_jobs(8, pages, lambda: pixels) == shared


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"jobs": 0}, "1 or more"),
        ({"store": "store"}, "not both"),
        ({"scheduler": "tcp://127.0.0.1:0", "output": Output(explain="why")}, "--explain"),
    ],
)
def test_a_wrong_request_is_refused(keywords, message):
    with pytest.raises(UsageError, match=message):
        search(**keywords)


def lock_a_drawing():
    with pymupdf.open() as document:
        document.new_page(width=96, height=72).insert_image((0, 0, 96, 72), filename="set/0.png")
        document.save("set/locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret", owner_pw="owner")


def test_a_password_is_not_sent_in_the_clear():
    lock_a_drawing()
    with pytest.raises(UsageError, match="unencrypted"):
        search(scheduler="tcp://127.0.0.1:0", password="secret")


@pytest.fixture
def start_cluster(tmp_path):
    """Start the documented commands on loopback, in a folder other than the client's."""
    started, home = [], tmp_path / "cluster"
    home.mkdir()

    def dask(*arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", "scheduler.json"]
        started.append(subprocess.Popen(command, cwd=home))
        return started[-1]

    def start(count, *flags):
        from distributed import Client

        scheduler = dask("scheduler", "--port", "0", *flags)
        workers = [dask("worker", "--nthreads", "1", "--no-nanny", *flags) for _ in range(count)]
        with Client(scheduler_file=home / "scheduler.json", set_as_default=False) as client:
            if count:
                client.wait_for_workers(count, timeout=60)
            return client.scheduler.address, scheduler, workers

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_result(start_cluster, monkeypatch):
    address, _, workers = start_cluster(2)
    alone = search(jobs=1)
    assert search(scheduler=address, progress=when_done(2, workers[0].kill)) == alone
    assert workers[0].poll() is not None

    scip_spot.index("set", "store", scheduler=address)
    assert search((), store="store", scheduler=address) == search((), store="store", jobs=1)

    monkeypatch.setattr(cluster, "PATIENCE_S", 1)
    with pytest.raises(WorkerError, match="no worker"):
        search(scheduler=address, progress=when_done(2, workers[1].kill))


def test_a_lost_scheduler_is_one_clear_error(start_cluster):
    import dask

    address, scheduler, _ = start_cluster(1)
    with dask.config.set({"distributed.comm.timeouts.connect": "2s"}), pytest.raises(WorkerError, match="was lost"):
        search(scheduler=address, output=Output(json="r.json"), progress=when_done(2, scheduler.kill))
    assert not Path("r.json").exists()


def test_a_password_travels_over_tls(start_cluster, tmp_path):
    import dask
    import trustme

    authority, ca, own = trustme.CA(), str(tmp_path / "ca.pem"), str(tmp_path / "own.pem")
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    lock_a_drawing()
    with dask.config.set({"distributed.comm.tls.ca-file": ca, "distributed.comm.tls.client.cert": own}):
        address, _, _ = start_cluster(1, "--protocol", "tls", "--tls-ca-file", ca, "--tls-cert", own, "--tls-key", own)
        pages = search(scheduler=address, password="secret")
    assert [len(page.matches) for page in pages if page.file.endswith("locked.pdf")] == [2]
