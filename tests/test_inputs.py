"""Regions, layers, passwords, batches, interruptions and limits, through the command line."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

import scip_spot
from scip_spot.cli.main import main
from scip_spot.spotting.spotter import Spotter

COMMAND = Path(sys.executable).with_name("scip-spot")
FLAG = ["--symbol", "flag=plan.pdf@1:37,37,67,73", "--sizes", "1"]
REPORT = [*FLAG, "--json", "out.json"]
LOCK = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "0wner-secret"}
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's terminals, signals and memory caps")


def plan(pages=1):
    """Each page has flags at x = 40 and 140, and one at 240 on the layer "Démolition"."""
    document = pymupdf.open()
    layer = document.add_ocg("Démolition")
    document.add_ocg("Grid")
    for _ in range(pages):
        page = document.new_page(width=300, height=120)
        for x, oc in ((40, 0), (140, 0), (240, layer)):
            for line in ([(0, 30), (0, 0), (24, 8), (0, 16)], [(0, 30), (14, 30), (14, 23)]):
                page.draw_polyline([(x + across, 40 + down) for across, down in line], width=1, oc=oc)
    return document


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SCIP_SPOT_PASSWORD", raising=False)
    plan().save("plan.pdf")
    plan().save("locked.pdf", user_pw="us3r-secret", **LOCK)
    plan().save("restricted.pdf", permissions=pymupdf.PDF_PERM_PRINT, **LOCK)


def report():
    return json.loads(Path("out.json").read_text())


def places():
    """Which of a page's three flags were counted."""
    return sorted(int(match["box"][0] // 100) for match in report()["matches"] if match["status"] == "match")


@pytest.mark.parametrize(("region", "expected"), [("100,0,300,120", [1, 2]), ("0,0,160,120", [0, 1])])
def test_a_region_keeps_matches_centred_in_it_wherever_the_example_is(region, expected):
    assert main(["find", "plan.pdf", *REPORT, "--region", region]) == 0
    assert places() == expected


def test_one_match_in_a_region_is_not_taken_for_the_example():
    assert main(["find", "plan.pdf", *REPORT, "--region", "200,0,300,120"]) == 0
    assert (places(), report()["advice"]) == ([2], [])


def test_a_skipped_layer_is_not_searched_and_stays_on_in_the_output():
    document = plan()
    document.xref_set_key(document.pdf_catalog(), "OCProperties/D/Order", "[]")
    document.save("unlisted.pdf")
    assert main(["find", "unlisted.pdf", *REPORT, "--skip-layer", "Démolition", "-o", "out.pdf"]) == 0
    assert places() == [0, 1]
    before, after = (pymupdf.open(name)[0].get_pixmap(annots=False).samples for name in ("plan.pdf", "out.pdf"))
    assert before == after


def test_an_unknown_layer_is_refused_with_the_layers_there_are(capsys):
    assert main(["find", "plan.pdf", *FLAG, "--skip-layer", "grid"]) == 2
    assert "no layer 'grid'; choose from: 'Démolition', 'Grid'" in capsys.readouterr().err


def test_a_password_from_the_environment_is_never_printed_or_stored(monkeypatch, capsys):
    monkeypatch.setenv("SCIP_SPOT_PASSWORD", "us3r-secret")
    assert main(["find", "locked.pdf", *REPORT, "-o", "out.pdf"]) == 0
    assert main(["find", "--help"]) == 0
    assert places() == [0, 1, 2]
    assert "secret" not in "".join(capsys.readouterr())
    assert not any(b"secret" in path.read_bytes() for path in Path().iterdir())


def test_a_set_that_shares_a_password_is_asked_for_it_once():
    Path("twin.pdf").write_bytes(Path("locked.pdf").read_bytes())
    questions = []
    result = scip_spot.find(
        ["plan.pdf", "locked.pdf", "twin.pdf"],
        [scip_spot.Example("flag", "twin.pdf", box=(37, 37, 67, 73))],
        ask_password=lambda question: questions.append(question) or "us3r-secret",
    )
    assert (questions, result.counts()) == (["Password for locked.pdf"], {"flag": 9})


@linux
@pytest.mark.parametrize(("file", "password"), [("locked.pdf", b"us3r-secret"), ("restricted.pdf", b"0wner-secret")])
def test_a_terminal_is_asked_for_the_password_and_does_not_show_it(file, password):
    ours, theirs = os.openpty()
    command = [COMMAND, "find", file, *FLAG, "-o", "out.pdf"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True) as run:
        os.close(theirs)
        shown = b""
        while not re.search(rb"assword for .*: $", shown):
            shown += os.read(ours, 4096)
        os.write(ours, password + b"\n")
        with pytest.raises(OSError, match="Input/output"):  # How Linux says that the other end has closed.
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    assert (run.returncode, Path("out.pdf").exists()) == (0, True)
    assert password not in shown


def test_a_pdf_that_forbids_annotations_can_still_be_reported_on(capsys):
    assert main(["find", "restricted.pdf", *FLAG]) == 1
    assert "owner password" in capsys.readouterr().err
    assert main(["find", "restricted.pdf", *FLAG, "--csv", "a.csv", "--xlsx", "a.xlsx", "--xfdf", "a.xfdf"]) == 0
    assert {path.suffix for path in Path().glob("a.*")} == {".csv", ".xlsx", ".xfdf"}
    assert not list(Path().glob("*.spotted.pdf"))


def test_marks_summary_and_force_reach_the_pdf():
    Path("out.pdf").write_bytes(Path("plan.pdf").read_bytes())
    command = ["find", "plan.pdf", *FLAG, "-o", "out.pdf", "--marks", "count", "--summary"]
    assert (main(command), main([*command, "--force"])) == (1, 0)
    with pymupdf.open("out.pdf") as document:
        assert document.page_count == 2
        assert {document.xref_get_key(xref, "IT")[1] for xref, *_ in document[0].annot_xrefs()} == {"/PolygonCount"}


def test_a_batch_names_its_bad_files_and_pages_and_finishes_the_rest(capsys):
    Path("cut.pdf").write_bytes(Path("plan.pdf").read_bytes()[:-700])
    for name, document in {"mixed.pdf": plan(2), "huge.pdf": plan(0)}.items():
        document.new_page(document.page_count // 2, width=14400, height=14400)
        document.save(name)
    files = ["cut.pdf", "mixed.pdf", "huge.pdf", "locked.pdf", "plan.pdf"]
    assert main(["find", *files, *REPORT, "-o", "marked"]) == 1
    pages = report()["pages"]
    assert [(page["file"], page["page"]) for page in pages if page["searched"]] == [
        ("mixed.pdf", 1),
        ("mixed.pdf", 3),
        ("plan.pdf", 1),
    ]
    reasons = {page["file"]: page["reason"] for page in pages if not page["searched"]}
    said = capsys.readouterr().err
    for file, cause in zip(files, ["cut short", "page 2", "over the limit", "password"], strict=False):
        assert cause in reasons[file]
        assert reasons[file] in said
    assert len(places()) == 9
    assert {path.name for path in Path("marked").iterdir()} == {"mixed.spotted.pdf", "plan.spotted.pdf"}


def test_a_page_that_runs_out_of_memory_does_not_stop_the_rest(monkeypatch, capsys):
    def search(self, described, symbols, *rest, real=Spotter.search):
        if described.page.number == 1:
            raise MemoryError
        return real(self, described, symbols, *rest)

    monkeypatch.setattr(Spotter, "search", search)
    plan(2).save("two.pdf")
    assert main(["find", "two.pdf", *REPORT]) == 1
    assert [page["searched"] for page in report()["pages"]] == [False, True]
    assert "two.pdf: page 1 needs more memory" in capsys.readouterr().err


def test_a_pdf_cut_within_its_last_revision_is_not_read_as_the_earlier_one(capsys):
    whole = Path("plan.pdf").read_bytes()
    Path("cut.pdf").write_bytes(whole + b"\n99 0 obj\n<</Length 900>>\nstream\n10 10 m")
    assert main(["find", "cut.pdf", *FLAG]) == 1
    assert "cut.pdf: the file is damaged or cut short" in capsys.readouterr().err


@linux
def test_ctrl_c_during_a_search_leaves_nothing():
    plan(60).save("set.pdf")
    before = set(Path().iterdir())
    command = [COMMAND, "find", "set.pdf", *REPORT, "-o", "out.pdf", "--explain", "why"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while not Path("why").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                run.wait(0.05)
        run.send_signal(signal.SIGINT)
        said = run.communicate()[1]
    assert (run.returncode, said.strip()) == (130, "")
    assert set(Path().iterdir()) == before


@linux
@pytest.mark.parametrize("file", ["huge.pdf", "huge.tif"])
def test_a_page_past_the_limit_is_refused_under_a_memory_cap(file):
    document = pymupdf.open()
    document.new_page(width=14400, height=14400)
    document.save("huge.pdf")
    # Only the header is large: the refusal must come before any pixel is decoded.
    Image.new("1", (4321, 4321), 1).save("huge.tif", compression="group4")
    Path("huge.tif").write_bytes(Path("huge.tif").read_bytes().replace(b"\1\0\0\0\xe1\x10", b"\1\0\0\0\x60\xea"))
    command = ["prlimit", f"--data={2**30}", COMMAND, "find", file, "--symbol", f"{file}@1:0,0,50,50"]
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    assert run.returncode == 1
    assert re.fullmatch(rf"scip-spot: {file}: page 1 is 60000 x 60000 pixels, over the limit.*\n", run.stderr)
