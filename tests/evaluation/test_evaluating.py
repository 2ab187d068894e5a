"""`scip-spot evaluate` on small sets, and on the same sets spoilt by hand."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pymupdf
import pytest
from PIL import Image

import scip_spot
from scip_spot.cli.configurations import parse_configurations
from scip_spot.cli.main import main
from scip_spot.evaluation import evaluating, plot

EXAMPLES = Path(__file__).parents[2] / "examples"
TRUTH = """{"documents": [{"file": "plan.pdf", "examples": {"flag": [37, 37, 67, 73]}, "instances": [
{"label": "flag", "box": [40, 40, 64, 70], "example": true},
{"label": "flag", "box": [140, 50, 170, 74], "condition": "turned"},
{"label": "flag", "box": [216, 120, 240, 150], "condition": "mirrored"},
{"label": "flag", "box": [100, 100, 124, 130], "page": 2}]}]}"""


def draw_flag(page, x, y, matrix=pymupdf.Identity):
    for line in ([(0, 30), (0, 0), (24, 8), (0, 16)], [(0, 30), (14, 30), (14, 23)]):
        page.draw_polyline([pymupdf.Point(point) * matrix + pymupdf.Point(x, y) for point in line], width=1)


@pytest.fixture(autouse=True)
def sheets(tmp_path, monkeypatch):
    """The current folder is a set: an upright, a turned and a mirrored flag, then a page with one more."""
    monkeypatch.chdir(tmp_path)
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=200)
        draw_flag(page, 40, 40)
        draw_flag(page, 170, 50, pymupdf.Matrix(90))
        draw_flag(page, 240, 120, pymupdf.Matrix(-1, 1))
        draw_flag(document.new_page(width=300, height=200), 100, 100)
        document.save("plan.pdf")
    Path("truth.json").write_text(TRUTH)


@pytest.fixture
def isolated():
    """Three symbols, each twice in the collection. One horn is labelled a door, so that some results are wrong."""
    for folder in ("models", "collection"):
        Path("set", folder).mkdir(parents=True)
    labels = {}
    for name in ("door", "horn", "smoke"):
        picture = Image.open(EXAMPLES / f"symbols/{name}.png")
        picture.save(f"set/models/{name}.png")
        for turn in (90, 180):
            picture.rotate(turn, expand=True).save(f"set/collection/{name}{turn}.png")
            labels[f"{name}{turn}.png"] = name
    Path("set/truth.json").write_text(json.dumps(labels | {"horn180.png": "door"}))


@pytest.fixture
def no_search(monkeypatch):
    for name in ("find", "rank"):
        monkeypatch.setattr(evaluating, name, lambda *_, **__: pytest.fail("the work began"))


def refusal(capsys, *arguments):
    assert main(["evaluate", *arguments]) != 0
    out, err = capsys.readouterr()
    assert not out
    return err.splitlines()[-1]


def test_configurations_are_compared_in_one_table_one_file_and_one_plot(capsys):
    Path("truth.json").write_text(TRUTH, encoding="utf-8-sig", newline="\r\n")
    flags = ["-c", "$all^$:", "-c", "--no-mirror", "--json", "out.json", "--plot", "out.svg", "--jobs", "1"]
    assert main(["evaluate", ".", *flags]) == 0
    out = capsys.readouterr().out
    assert re.search(r"^\$all\^\$ +3 +0 +0 +1.000 +1.000 +1.000", out, re.MULTILINE)
    for row in ("", "flag +", "plan.pdf +"):
        assert re.search(rf"^{row}--no-mirror +3 +1 +0 +1.000 +0.667 +0.800", out, re.MULTILINE)
    _, plain = json.loads(Path("out.json").read_text())["evaluations"]
    assert (plain["settings"]["mirror"], plain["sheets"]["overall"]["f1"]) == (False, 0.8)
    assert plain["sheets"]["by_condition"]["mirrored"] == {"wanted": 1, "recall": 0}
    assert [mistake["box"] for mistake in plain["sheets"]["mistakes"]] == [[216, 120, 240, 150]]
    ElementTree.parse("out.svg")
    assert "$all^$" in Path("out.svg").read_text()


def test_the_example_set_is_scored():
    (evaluation,) = scip_spot.evaluate(EXAMPLES)
    truth = json.loads((EXAMPLES / "truth.json").read_text())
    assert evaluation.sheets.overall.wanted == sum(
        not each.get("ignore") for each in truth["documents"][0]["instances"]
    )
    assert evaluation.sheets.by_symbol.keys() == truth["symbols"].keys()
    assert evaluation.sheets.overall.f1 > 0.95


@pytest.mark.parametrize("name", ["out.png", "out.PDF"])
def test_an_isolated_set_is_ranked_and_our_own_plot_replaced(isolated, capsys, name):
    for top in ("1", "2"):
        assert main(["evaluate", "set/truth.json", "--top", top, "--plot", name]) == 0
    out = capsys.readouterr().out
    assert re.search(r"models +door +yes +1.000 +0.667 +0.800", out)
    assert re.search(r"models +horn +\w+ +0.500 +1.000 +0.667", out)
    assert re.search(r"models +dog\+scip\+tfidf .* 0.833 +0.889 +0.860", out)
    with pymupdf.open(name) as picture:
        assert not picture[0].get_pixmap().is_unicolor


def test_a_page_that_was_not_searched_gives_no_figures(monkeypatch, capsys):
    def find(*arguments, settings, **options):
        result = scip_spot.find(*arguments, settings=settings, **options)
        lost = scip_spot.PageResult("plan.pdf", 2, searched=False, reason="out of memory")
        return result if settings.mirror else replace(result, pages=(result.pages[0], lost))

    monkeypatch.setattr(evaluating, "find", find)
    assert main(["evaluate", ".", "-c", "bad: --no-mirror", "-c", "good:", "--json", "out.json"]) == 1
    out, err = capsys.readouterr()
    assert "good" in out and "bad" not in out
    assert "Not scored: bad: truth.json: documents[0]: page 2 was not searched: out of memory" in err
    bad, good = json.loads(Path("out.json").read_text())["evaluations"]
    assert (bad["sheets"], good["failure"]) == (None, None)
    assert "page 2 was not searched" in refusal(capsys, ".", "-c", "--no-mirror", "--json", "none.json")
    assert not Path("none.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"page": 2}', '"page": 2},', "is not valid JSON"),
        (TRUTH, "[]", "truth.json is []; give an object"),
        ('"documents"', '"Documents"', "unknown key 'Documents'; write 'documents'"),
        ("plan.pdf", "gone.pdf", "documents[0].file names 'gone.pdf', which is not a file"),
        ('"page": 2', '"page": "2"', 'documents[0].instances[3].page is "2"; give a page number'),
        ('"page": 2', '"page": 3', "instances[3] is on page 3, which plan.pdf lacks"),
        ('"page": 2', '"page": 2, "page": 1', "instances[3] has 'page' twice"),
        ('"page": 2', '"ignored": true', "instances[3] has the unknown key 'ignored'; write 'ignore'"),
        ('"page": 2', '"ignore": "false"', 'instances[3].ignore is "false"; give true or false'),
        ("[140, 50, 170, 74]", "[140, 50, 30, 24]", "instances[1].box is [140, 50, 30, 24]; give four numbers"),
        ("[140, 50, 170, 74]", "[140, 50, NaN, 74]", "instances[1].box is"),
        ("[140, 50, 170, 74]", "[580, 200, 700, 300]", "instances[1] is off its page of 300 x 200"),
        ('"flag", "box": [140', '"Flag ", "box": [140', "instances[1] has the unknown label 'Flag '; write 'flag'"),
        ('"label": "flag", "box": [140', '"box": [140', "instances[1] has no 'label'"),
        ('[216, 120, 240, 150], "condition": "mirrored"', '[140, 50, 170, 74], "condition": "x"', "[2] repeats"),
        ('{"flag": [37', '{"flga": [37', "instances[0] has the unknown label 'flag'; choose from: 'flga'"),
        ('{"flag": [37', '{"Flag ": [1, 1, 9, 9], "flag": [37', "is searched for both 'Flag ' and 'flag'"),
        ('"examples": {"flag": [37, 37, 67, 73]},', "", "documents[0] has no symbol to find"),
        ('{"documents"', '{"symbols": {"flag": "plan.pdf"}, "documents"', "keep one of the two"),
    ],
)
def test_a_fault_in_the_truth_is_named_by_its_place(no_search, capsys, old, new, message):
    Path("truth.json").write_text(TRUTH.replace(old, new))
    assert message in refusal(capsys, ".")


def test_a_label_with_no_picture_is_refused(no_search, capsys):
    shutil.copytree(EXAMPLES, "set")
    Path("set/truth.json").write_text((EXAMPLES / "truth.json").read_text().replace('l": "Door"', 'l": "Dor"', 1))
    assert "instances[0] has the unknown label 'Dor'; choose from: " in refusal(capsys, "set")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"door90.png": "door"', '"door90.png": 7', "['door90.png'] is 7; give a name"),
        ('"door90.png": "door"', '"door90.png": "Door"', "['door90.png'] has the unknown label 'Door'"),
        ('"door90.png": "door",', "", "has no label for set/collection/door90.png"),
        ("door90", "door91", "['door91.png'] names no picture"),
        ('"smoke"', '"fume"', "gives no picture the label 'smoke' of the query"),
    ],
)
def test_a_fault_in_an_isolated_truth_is_named(isolated, no_search, capsys, old, new, message):
    Path("set/truth.json").write_text(Path("set/truth.json").read_text().replace(old, new))
    assert message in refusal(capsys, "set")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([".", "-c", "a:", "-c", "b: --set scip.ring=3"], "b: the chosen plugins have no option 'scip.ring'"),
        ([".", "-c", "a:", "-c", "a: --no-mirror"], "two configurations are called 'a'"),
        ([".", "-c", "sift"], "--config 'sift' cannot be read"),
        ([".", "--preset", "paper"], "is for isolated symbols"),
        ([".", "--top", "5"], "leave out --queries and --top"),
        ([".", "--json", "truth.json"], "this is an input"),
        ([".", "--plot", "plot.txt"], "end its name in .png"),
        (["set", "--plot", "set/models/door.png"], "this is an input"),
        (["set", "--queries", "torn"], "there is no folder set/torn"),
        (["set", "-c", "--sizes 1"], "leave out --sizes"),
        (["set/models"], "cannot read set/models/truth.json"),
    ],
)
def test_a_wrong_request_is_refused_before_any_work(isolated, no_search, capsys, arguments, message):
    assert message in refusal(capsys, *arguments)


def test_a_plot_without_matplotlib_is_refused_before_any_work(no_search, monkeypatch, capsys):
    monkeypatch.setattr(plot, "find_spec", lambda name: None)
    assert "[plots]" in refusal(capsys, ".", "--plot", "out.png")


def test_a_configuration_is_laid_over_the_shared_flags():
    shared = scip_spot.Settings(preset="paper", options={"scip.rings": "5", "scip.angles": "8"})
    assert parse_configurations(["L: 36: --set scip.rings=3 --index=nearest", "plain:"], shared) == {
        "L: 36": replace(shared, index="nearest", options={"scip.rings": "3", "scip.angles": "8"}),
        "plain": shared,
    }
