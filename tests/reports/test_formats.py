import csv
import errno
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pymupdf
import pytest
from PIL import Image
from reporting import drawing, found, listed, plan, write

from scip_spot import OutputError, PageResult, UsageError

EVERY = {kind: f"out.{kind}" for kind in ("pdf", "json", "csv", "xlsx", "xfdf")}
PLACES = ("door", 1, 10), ("door", 1, 40), ("door", 2, 10), ("valve", 2, 70, "doubtful")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawing("plan.pdf")


def csv_rows():
    with open("out.csv", encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def polygons():
    return ElementTree.parse("out.xfdf").findall("{*}annots/{*}polygon")


def test_tables_hold_totals_and_matches():
    result = found("plan.pdf", *PLACES)
    failed = PageResult("bad.pdf", 1, False, reason="cut short")
    write(replace(result, pages=(*result.pages, failed)), **EVERY)
    assert [(row["symbol"], int(row["page"]), float(row["x0"])) for row in csv_rows()] == [p[:3] for p in PLACES]
    book = openpyxl.load_workbook("out.xlsx")
    assert list(book["Totals"].values) == [
        (
            "Picture",
            "Symbol",
            "Total",
            "Doubtful (not counted)",
            "plan.pdf page 1",
            "plan.pdf page 2",
            "bad.pdf page 1",
        ),
        (None, "door", 3, 0, 2, 1, "not searched"),
        (None, "valve", 0, 1, 0, 0, "not searched"),
    ]
    assert [picture.anchor._from.row for picture in book["Totals"]._images] == [1, 2]
    assert [[row[2] for row in book[name].values][1:] for name in ("Matches", "Doubtful")] == [["door"] * 3, ["valve"]]
    assert json.loads(Path("out.json").read_text())["pages"][2]["reason"] == "cut short"


@pytest.mark.parametrize("name", ["=A1", "{=A1}", "<b>x", "<r>&</r>", 'a,"b"', "Tür 阀", "@sum", "007"])
def test_names_stay_text(name):
    write(found("plan.pdf", (name, 1, 10), symbols=[name]), summary=True, **EVERY)
    assert csv_rows()[0]["symbol"] == (f"'{name}" if name[0] in "=@" else name)
    book = openpyxl.load_workbook("out.xlsx")
    assert {(cell.value, cell.data_type) for cell in (book["Totals"]["B2"], book["Matches"]["C2"])} == {(name, "s")}
    assert polygons()[0].get("subject") == name
    assert listed("out.pdf") == [(1, name, 10)]
    assert name in pymupdf.open("out.pdf")[-1].get_text()


def test_characters_that_xml_cannot_hold_are_replaced():
    name = "a\x01\udc80"
    write(found("plan.pdf", (name, 1, 10), symbols=[name]), summary=True, **EVERY)
    cell = openpyxl.load_workbook("out.xlsx")["Totals"]["B2"]
    assert polygons()[0].get("subject") == csv_rows()[0]["symbol"] == cell.value == "a\ufffd\ufffd"


def test_xfdf_is_in_pdf_space():
    with pymupdf.open("plan.pdf") as document:
        document[1].set_rotation(90)
        document.saveIncr()
    write(found("plan.pdf", *PLACES), xfdf="out.xfdf")
    assert [
        (each.get("page"), each.get("style"), each.findtext("{*}vertices").split(";")[0]) for each in polygons()
    ] == [
        ("0", None, "10.00,170.00"),
        ("0", None, "40.00,170.00"),
        ("1", None, "30.00,10.00"),
        ("1", "dash", "30.00,70.00"),
    ]


def test_a_long_summary_takes_more_pages_and_its_pictures_are_not_ink():
    names = [f"kind {number}" for number in range(16)]
    write(found("plan.pdf", ("kind 15", 1, 10), ("kind 15", 2, 10), symbols=names), pdf="out.pdf", summary=True)
    document = pymupdf.open("out.pdf")
    page = document[3]
    assert page.get_text().split()[-4:] == ["kind", "15", "2", "0"]
    assert [page.get_pixmap(clip=page.first_annot.rect, annots=on).is_unicolor for on in (True, False)] == [False, True]


def test_a_summary_needs_permission_to_add_pages():
    drawing("locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="o", permissions=pymupdf.PDF_PERM_ANNOTATE)
    with pytest.raises(OutputError, match="forbids adding pages"):
        plan(found("locked.pdf"), pdf="out.pdf", summary=True)
    write(found("locked.pdf"), "o", pdf="out.pdf", summary=True)
    assert len(pymupdf.open("out.pdf")) == 3


@pytest.mark.parametrize("places", [PLACES, ()])
@pytest.mark.parametrize("kind", EVERY)
def test_a_changed_output_is_overwritten_only_by_force(kind, places):
    result, out = found("plan.pdf", *places), Path(EVERY[kind])
    out.touch()
    write(result, **{kind: out})
    write(result, **{kind: out})
    ours = out.read_bytes()
    for changed in (ours[:20] + b"\x7f" + ours[21:], ours + b"checked\r\n", b"someone's"):
        out.write_bytes(changed)
        with pytest.raises(OutputError, match="--force"):
            plan(result, **{kind: out})
        write(result, force=True, **{kind: out})
        assert out.read_bytes() != changed
    with pytest.raises(OutputError, match="this is an input"):
        plan(result, force=True, **{kind: "plan.pdf"})


def test_two_inputs_with_one_name_get_a_file_each():
    Path("b").mkdir()
    first, second = found("plan.pdf", PLACES[0]), found(drawing("b/plan.pdf"), PLACES[1])
    written = write(replace(first, pages=first.pages + second.pages), pdf="out", xfdf="out")
    assert sorted(written) == sorted(Path("out").iterdir()) and len(written) == 4
    assert listed("out/plan.spotted.pdf") + listed("out/plan-2.spotted.pdf") == [(1, "door", 10), (1, "door", 40)]


@pytest.mark.parametrize("output", [{"xfdf": "a"}, {"csv": "a", "summary": True}, {"pdf": "a", "marks": "many"}])
def test_impossible_requests_are_wrong_usage(output):
    Image.new("L", (9, 9)).save("scan.png")
    with pytest.raises(UsageError):
        plan(found("scan.png", pages=[1]), **output)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("kind", EVERY)
def test_running_out_of_room_keeps_the_earlier_output(kind):
    write(found("plan.pdf"), **EVERY)
    before = {file: file.read_bytes() for file in Path().iterdir()}
    code = (
        "import resource; from reporting import *; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); "
        f"write(found('plan.pdf', *[('door', 1, x) for x in range(200)]), {kind}={EVERY[kind]!r})"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path])}
    done = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True, env=environment)
    assert f"UnwrittenError: {EVERY[kind]}: cannot be written" in done.stderr
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_a_late_report_of_a_full_disk_leaves_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutputError, match="No space left"):
        write(found("plan.pdf"), csv="new/out.csv")
    assert os.listdir() == ["plan.pdf"]
