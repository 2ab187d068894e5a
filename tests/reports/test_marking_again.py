import pymupdf
import pytest
from reporting import drawing, found, listed, write


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drawing("plan.pdf")


@pytest.mark.parametrize("marks", ["single", "count"])
def test_only_those_symbols_on_the_searched_pages_are_replaced(marks):
    places = ("door", 1, 10), ("door", 1, 130), ("door", 1, 40, "doubtful"), ("door", 2, 10), ("valve", 1, 70)
    write(found("plan.pdf", *places), pdf="a.pdf", marks=marks)
    pymupdf.open("a.pdf").save("resaved.pdf", garbage=4, clean=True)
    write(found("resaved.pdf", ("door", 1, 100), ("fan", 1, 200), symbols=["fan", "door"], pages=[1]), pdf="b.pdf")
    assert listed("b.pdf") == [(1, "door", 100), (1, "fan", 200), (1, "valve", 70), (2, "door", 10)]
    document = pymupdf.open("b.pdf")
    assert sorted(each["name"] for each in document.get_ocgs().values()) == ["Doubtful matches", "door", "fan", "valve"]
    colours = {(mark.info["subject"], tuple(mark.colors["stroke"])) for page in document for mark in page.annots()}
    assert len(colours) == len(dict(colours).values()) == len(set(dict(colours).values())) == 3


@pytest.mark.parametrize("name", ["Tür 阀", "a\x00\x1b\r\n\udc80", "(`~)\\"])
def test_a_page_with_no_match_loses_its_marks_whatever_their_name(name):
    drawing("locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="pw", owner_pw="o")
    write(found("locked.pdf", (name, 1, 10), symbols=[name]), "pw", pdf="a.pdf")
    write(found("a.pdf", symbols=[name]), "pw", pdf="b.pdf")
    for file, count in (("a.pdf", 1), ("b.pdf", 0)):
        document = pymupdf.open(file)
        assert document.authenticate("pw") and len(document[0].annot_xrefs()) == count


def test_marks_outside_the_region_stay():
    write(found("plan.pdf", ("door", 1, 10), ("door", 1, 200)), pdf="a.pdf")
    write(found("a.pdf", ("door", 1, 60)), region=(0, 0, 100, 80), pdf="b.pdf")
    assert listed("b.pdf") == [(1, "door", 60), (1, "door", 200)]


def answer(page, mark):
    page.parent.xref_set_key(page.add_text_annot((5, 5), "Is it?").xref, "IRT", f"{mark.xref} 0 R")


@pytest.mark.parametrize("marks", ["single", "count"])
@pytest.mark.parametrize(
    "touch",
    [
        answer,
        lambda page, mark: mark.set_info(content="checked"),
        lambda page, mark: mark.set_colors(stroke=(0, 0, 0)),
        lambda page, mark: mark.set_opacity(0.5),
        lambda page, mark: page.parent.xref_set_key(mark.xref, "M", "(D:20400101)"),
    ],
)
def test_a_mark_that_a_person_touched_stays_and_is_not_doubled(touch, marks):
    write(found("plan.pdf", ("door", 1, 10), ("door", 1, 40), ("door", 1, 70)), pdf="a.pdf", marks=marks)
    with pymupdf.open("a.pdf") as document:
        page = document[0]
        touch(page, list(page.annots())[1])
        document.saveIncr()
    write(found("a.pdf", ("door", 1, 41), ("door", 1, 100)), pdf="b.pdf", marks=marks)
    assert listed("b.pdf") == [(1, "door", 40), (1, "door", 100)]
    document = pymupdf.open("b.pdf")
    kept = document[0].annot_xrefs()[0][0]
    assert document.xref_get_key(kept, "IRT")[0] == "null"
    assert document.xref_get_key(kept, "NumCounts")[1] == {"single": "null", "count": "1"}[marks]


def test_a_summary_is_replaced_unless_it_says_more():
    write(found("plan.pdf", ("door", 1, 10)), pdf="a.pdf", summary=True)
    write(found("a.pdf"), pdf="b.pdf", summary=True)
    write(found("a.pdf", symbols=["door"]), pdf="c.pdf", summary=True)
    with pymupdf.open("a.pdf") as document:
        document[2].add_text_annot((9, 9), "agreed")
        document.saveIncr()
    write(found("a.pdf"), pdf="d.pdf", summary=True)
    assert [len(pymupdf.open(f"{name}.pdf")) for name in "abcd"] == [3, 3, 4, 4]
