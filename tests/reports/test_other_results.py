"""No output replaces another result, and none is lost with another."""

import os
from dataclasses import replace
from pathlib import Path

import pymupdf
import pytest
from reporting import drawing, found, listed, plan, write

from scip_spot import OutputError, UnwrittenError
from scip_spot.drawings.files import list_drawings

LOCK = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
DOOR = ("door", 1, 10)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for job in "AB":
        os.mkdir(job)
        drawing(f"{job}/plan.pdf")


def names(paths):
    return [path.name for path in paths]


def finish(outputs, result):
    with outputs.delivery:
        outputs.write(result)
    outputs.report(result, print)


@pytest.mark.parametrize("kind", ["pdf", "xfdf"])
def test_each_job_keeps_its_own_file_however_often_it_is_searched(kind):
    for _ in range(2):
        assert names(write(found("A/plan.pdf", DOOR), **{kind: "."})) == [f"plan.spotted.{kind}"]
        assert names(write(found("B/plan.pdf"), **{kind: "."})) == [f"plan-2.spotted.{kind}"]
    assert names(write(found("B/plan.pdf"), **{kind: "."}, force=True)) == [f"plan.spotted.{kind}"]


def test_a_result_is_replaced_only_by_one_that_covers_it():
    def name(*symbols, **options):
        return write(found("A/plan.pdf", symbols=symbols), pdf=".", **options)[0].name

    assert name("door") == name("door", "valve") == "plan.spotted.pdf"
    assert name("valve") == "plan-2.spotted.pdf"
    assert name("door", "valve", region=(0, 0, 50, 50)) == "plan-3.spotted.pdf"


def test_a_file_that_the_user_names_is_replaced():
    write(found("A/plan.pdf", DOOR), pdf="out.pdf")
    write(found("B/plan.pdf"), pdf="out.pdf")
    assert listed("out.pdf") == []


def test_a_result_that_appears_during_the_search_stays():
    slow = found("B/plan.pdf", ("valve", 2, 40))
    outputs = plan(slow, pdf=".", csv="out.csv")
    write(found("A/plan.pdf", DOOR), pdf=".")
    with pytest.raises(UnwrittenError, match=r"appeared or changed.*plan-2\.spotted\.pdf") as failure:
        finish(outputs, slow)
    assert (listed("plan.spotted.pdf"), listed("plan-2.spotted.pdf")) == ([(1, "door", 10)], [(2, "valve", 40)])
    assert (failure.value.result, names(failure.value.written)) == (slow, ["plan-2.spotted.pdf", "out.csv"])


def test_a_workbook_that_is_open_costs_no_output(monkeypatch):
    result, move = found("A/plan.pdf", DOOR), Path.replace
    before = write(result, xlsx="out.xlsx")[0].read_bytes()

    def locked(self, target):
        if Path(target).name == "out.xlsx":
            raise PermissionError(13, "in use")
        return move(self, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(UnwrittenError, match="open in another program"):
        write(result, pdf="out.pdf", xlsx="out.xlsx", json="out.json")
    assert sorted(os.listdir()) == ["A", "B", "out-2.xlsx", "out.json", "out.pdf", "out.xlsx"]
    assert Path("out.xlsx").read_bytes() == before


@pytest.mark.parametrize("trouble", ["forbids", "vanishes"])
def test_one_drawing_that_cannot_be_marked_costs_no_other(trouble):
    drawing("odd.pdf", **LOCK, permissions=pymupdf.PDF_PERM_PRINT if trouble == "forbids" else -1)
    odd, good = found("odd.pdf", DOOR), found("A/plan.pdf", DOOR)
    both = replace(good, pages=odd.pages + good.pages)
    outputs = plan(both, pdf="out", csv="out/all.csv")
    if trouble == "vanishes":
        os.unlink("odd.pdf")
    with pytest.raises(UnwrittenError, match=r"odd\.pdf"):
        finish(outputs, both)
    assert sorted(os.listdir("out")) == ["all.csv", "plan.spotted.pdf"]
    assert "odd.pdf" in Path("out/all.csv").read_text()


def test_a_search_that_could_mark_nothing_is_refused_first():
    drawing("odd.pdf", **LOCK, permissions=pymupdf.PDF_PERM_PRINT)
    with pytest.raises(OutputError, match="forbids annotations"):
        plan(found("odd.pdf"), pdf=".")


def test_an_output_named_beside_its_drawing_is_skipped():
    write(found("A/plan.pdf", DOOR), pdf="marked.pdf")
    assert list_drawings(["marked.pdf", "A/plan.pdf"]) == (["A/plan.pdf"], ["marked.pdf"])
    assert list_drawings(["marked.pdf", "B/plan.pdf"]) == (["marked.pdf", "B/plan.pdf"], [])


def test_the_run_names_what_it_wrote_in_the_clear():
    said = []
    drawing("secret.pdf", **LOCK, user_pw="user")
    write(found("secret.pdf", DOOR), "user", notice=said.append, pdf="out.pdf", csv="out.csv", xfdf="out.xfdf")
    assert said[-1] == "Not encrypted, though made from the password-protected secret.pdf: out.xfdf, out.csv"
    assert pymupdf.open("out.pdf").needs_pass
    said.clear()
    write(found("A/plan.pdf", DOOR), "user", notice=said.append, csv="out.csv")
    assert said == ["Wrote out.csv"]
