"""The command line, as a user meets it."""

import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pymupdf
import pytest

from scip_spot.cli.flags import parse_pages, parse_sizes
from scip_spot.cli.main import main
from scip_spot.cli.symbols import parse_symbol
from scip_spot.errors import UsageError
from scip_spot.symbols.folder import read_folder

SYMBOLS = Path(__file__).parent.parent / "examples/symbols"
BOX = "plan.pdf@1:37,37,67,73"
FLAG = ["--symbol", f"flag={BOX}"]


def draw_flag(page, x, y, matrix=pymupdf.Identity):
    for line in ([(0, 30), (0, 0), (24, 8), (0, 16)], [(0, 30), (14, 30), (14, 23)]):
        page.draw_polyline([pymupdf.Point(point) * matrix + pymupdf.Point(x, y) for point in line], width=1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The current folder, holding plan.pdf: an upright, a turned and a mirrored flag, then a page with one more."""
    monkeypatch.chdir(tmp_path)
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=200)
        draw_flag(page, 40, 40)
        draw_flag(page, 170, 50, pymupdf.Matrix(90))
        draw_flag(page, 240, 120, pymupdf.Matrix(-1, 1))
        draw_flag(document.new_page(width=300, height=200), 100, 100)
        document.save("plan.pdf")
        document.save("locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open", owner_pw="owner")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def counted(path="out.json"):
    return [match for match in json.loads(Path(path).read_text())["matches"] if match["status"] == "match"]


def test_find_counts_on_stdout_and_writes_a_pdf_by_default(folder, capsys):
    before = contents(folder)
    assert main(["find", "plan.pdf", *FLAG]) == 0
    out, err = capsys.readouterr()
    assert re.search(r"flag +4 +0", out)
    assert "flag: searched sizes 0.50 to 2.00, found " in err
    assert contents(folder).items() >= before.items()
    assert contents(folder).keys() - before.keys() == {folder / "plan.spotted.pdf"}
    with pymupdf.open("plan.spotted.pdf") as document:
        assert [len(page.annot_xrefs()) for page in document] == [3, 1]


def test_json_alone_writes_no_pdf_and_pages_narrow_the_search():
    assert main(["find", "plan.pdf", *FLAG, "--json", "out.json", "--pages", "2"]) == 0
    assert [(match["file"], match["page"]) for match in counted()] == [("plan.pdf", 2)]
    assert [page["page"] for page in json.loads(Path("out.json").read_text())["pages"]] == [2]
    assert not Path("plan.spotted.pdf").exists()


@pytest.mark.parametrize(("flags", "count"), [(["--no-mirror"], 3), (["--no-mirror", "--angles", "upright"], 2)])
def test_flags_narrow_the_poses(flags, count):
    assert main(["find", "plan.pdf", *FLAG, "--json", "out.json", "--sizes", "1", *flags]) == 0
    assert len(counted()) == count


def test_a_password_opens_drawing_and_example():
    symbol = ["--symbol", BOX.replace("plan", "locked")]
    assert main(["find", "locked.pdf", *symbol, "--password", "open", "-o", "out.pdf", "--json", "out.json"]) == 0
    assert len(counted()) == 4


def test_several_drawings_go_to_a_folder_even_with_one_name():
    Path("other").mkdir()
    shutil.copy("plan.pdf", "other")
    assert main(["find", "plan.pdf", "other", *FLAG, "--pages", "2", "-o", "marked"]) == 0
    assert {path.name for path in Path("marked").iterdir()} == {"plan.spotted.pdf", "plan-2.spotted.pdf"}


def test_a_second_run_skips_the_first_ones_output(capsys):
    Path("locked.pdf").unlink()
    for _ in range(2):
        assert main(["find", ".", *FLAG, "--pages", "2"]) == 0
    assert re.search(r"Skipped .*plan\.spotted\.pdf", capsys.readouterr().err)
    assert {path.name for path in Path().iterdir()} == {"plan.pdf", "plan.spotted.pdf"}


def test_a_name_is_never_markup(capsys):
    name = "[/bold] :smile: " + "long " * 30 + "name"
    assert main(["find", "plan.pdf", "--symbol", f"{name}={BOX}", "--pages", "2"]) == 0
    out, err = capsys.readouterr()
    assert name in out
    assert name in err


def test_a_name_that_stdout_cannot_encode_is_escaped(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
    assert main(["find", "plan.pdf", "--symbol", f"Ω={BOX}", "--pages", "2"]) == 0
    assert rb"\u03a9" in sys.stdout.buffer.getvalue()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["absent.pdf", *FLAG], 1, "absent.pdf"),
        (["damaged.pdf", *FLAG, "--json", "out.json"], 1, "damaged.pdf"),
        (["absent.pdf", "damaged.pdf", *FLAG], 1, "damaged.pdf"),
        (["plan.pdf", "damaged.pdf", *FLAG, "--json", "damaged.pdf", "--force"], 1, "input"),
        (["plan.pdf", *FLAG, "--region", "0,0,9"], 2, "--region"),
        (["plan.pdf", *FLAG, "--region", "9,9,0,nan"], 2, "x0 < x1"),
        (["plan.pdf", *FLAG, "--region", "300,0,900,900"], 2, "off every page"),
        (["plan.pdf", *FLAG, "--skip-layer", "Grid"], 2, "no drawing has layers"),
        (["plan.pdf", *FLAG, "--marks", "stamp"], 2, "count"),
        (["locked.pdf", *FLAG], 1, "password"),
        (["plan.pdf"], 2, "--symbol"),
        (["plan.pdf", "--symbol", "a=absent.pdf@1:0,0,9,9"], 1, "absent.pdf does not exist"),
        (["plan.pdf", "--symbol", "a=plan.pdf@1:0,0,9"], 2, "not a place"),
        (["plan.pdf", "--symbol", "a=plan.pdf@3:0,0,9,9"], 2, "page 3"),
        (["plan.pdf", "--symbol", "a=plan.pdf@1:400,400,450,450"], 2, "page"),
        (["plan.pdf", "--symbol", "a=plan.pdf@1:20,150,60,190"], 2, "blank"),
        (["plan.pdf", "--symbol", "a=plan.pdf@1:67,73,67,37"], 2, "x0 < x1"),
        (["plan.pdf", "--symbol", f"={BOX}"], 2, "name"),
        (["plan.pdf", *FLAG, "--not", "absent.png"], 1, "absent.png does not exist"),
        (["plan.pdf", *FLAG, "--not", "plan.pdf@1:20,150,60,190"], 2, "look-alike"),
        (["plan.pdf", *FLAG, "--explain", "plan.pdf"], 1, "not a folder"),
        (["plan.pdf", "--symbols", "absent"], 1, "absent"),
        (["plan.pdf", *FLAG, "--pages", "2-999999999999"], 2, "page 3"),
        (["plan.pdf", *FLAG, "--sizes", "2-1"], 2, "smaller first"),
        (["plan.pdf", *FLAG, "--angles", "some"], 2, "upright"),
        (["plan.pdf", *FLAG, "--detector", "cat"], 2, "dog"),
        (["plan.pdf", *FLAG, "--set", "scip.ring=5"], 2, "scip.rings"),
        (["plan.pdf", *FLAG, "--set", "scip.rings"], 2, "no value"),
        (["plan.pdf", *FLAG, "--preset", "paper"], 2, "rank"),
        (["plan.pdf", *FLAG, "--colour"], 2, "--colour"),
        (["plan.pdf", *FLAG, "-o", "plan.pdf"], 1, "plan.pdf"),
        (["plan.pdf", *FLAG, "-o", "same", "--json", "same"], 1, "same"),
        (["plan.pdf", *FLAG, "-o", "out.pdf", "--json", "plan.pdf/out.json"], 1, "out.json"),
        (["plan.pdf", "locked.pdf", *FLAG, "--password", "open", "-o", "out.pdf"], 2, "folder"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line_and_leaves_nothing(folder, capsys, arguments, status, cause):
    Path("damaged.pdf").write_text("not a drawing")
    before = contents(folder)
    assert main(["find", *arguments]) == status
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert cause in err
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("door.png", ("door", "door.png", 1, None)),
        ("front door=door.png", ("front door", "door.png", 1, None)),
        ("door=plan.pdf@2", ("door", "plan.pdf", 2, None)),
        ("plan.pdf@2:-1,2.5, 3,.5", ("plan", "plan.pdf", 2, (-1, 0.5, 3, 2.5))),
        ("a=b @2.png", ("a=b @2", "a=b @2.png", 1, None)),
        ("R=10k@2=a=b @2.png@3:1,2,3,4", ("R=10k@2", "a=b @2.png", 3, (1, 2, 3, 4))),
        ("x" * 300 + "=door.png", ("x" * 300, "door.png", 1, None)),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_symbol_forms(text, expected):
    Path("door.png").touch()
    Path("a=b @2.png").touch()
    example = parse_symbol(text)
    assert (example.name, example.source, example.page, example.box) == expected


def test_a_symbols_folder_takes_names_and_examples_from_its_manifest():
    Path("set").mkdir()
    for name in ("door.png", "valve.SVG", "notes.txt", "._door.png"):
        Path("set", name).touch()
    Path("set/symbols.json").write_text(json.dumps({"symbols": {"Door 1/2": {"examples": ["door.png", f"../{BOX}"]}}}))
    examples = [(example.name, Path(example.source).name, example.box) for example in read_folder(Path("set")).examples]
    assert examples == [
        ("Door 1/2", "door.png", None),
        ("Door 1/2", "plan.pdf", (37, 37, 67, 73)),
        ("valve", "valve.SVG", None),
    ]


def test_a_manifest_gives_true_sizes_and_look_alikes():
    for name in ("door.png", "hatch.png"):
        Path(name).touch()
    content = {"symbols": {"Door": {"examples": ["door.png"], "size_mm": 9}}, "not": ["hatch.png", BOX, "locked.pdf"]}
    Path("symbols.json").write_text(json.dumps(content))
    examples, look_alikes = read_folder(Path())
    assert [(example.name, example.size_mm) for example in examples] == [("Door", 9)]
    assert [example.source for example in look_alikes] == ["hatch.png", "plan.pdf", "locked.pdf"]


def test_not_takes_the_place_of_a_match_and_is_never_reported(capsys):
    assert main(["find", "plan.pdf", *FLAG, "--not", "plan.pdf@2:97,97,127,133", "--json", "out.json"]) == 0
    assert {(match["symbol"], match["page"]) for match in counted()} == {("flag", 1)}
    assert [symbol["name"] for symbol in json.loads(Path("out.json").read_text())["symbols"]] == ["flag"]
    assert capsys.readouterr().err.count("searched sizes") == 1


def test_advice_goes_to_stderr_and_into_the_json(capsys):
    assert main(["find", "plan.pdf", *FLAG, "--pages", "2", "--sizes", "2-3", "--json", "out.json"]) == 0
    advice = json.loads(Path("out.json").read_text())["advice"][0]
    assert advice["kind"] == "nothing_found"
    assert f"flag: {advice['message']}" in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        *["{", "[]", '{"symbols": {"a": "a.png"}}', '{"symbols": {"a": {"example": ["a"]}}}', '{"not": "a.png"}'],
        '{"symbols": {"a": {"examples": ["plan.pdf"], "size_mm": "9"}}}',
        '{"symbols": {"a": {"examples": ["plan.pdf"]}, "a": {"examples": ["locked.pdf"]}}}',
    ],
)
def test_a_wrong_manifest_is_refused(text):
    Path("symbols.json").write_text(text)
    with pytest.raises(UsageError, match=r"symbols\.json"):
        read_folder(Path())


def test_pages_and_sizes_are_read():
    assert list(parse_pages("1, 3-5")) == [1, 3, 4, 5]
    assert (parse_sizes("0.5-2"), parse_sizes("1")) == ((0.5, 2), (1, 1))


@pytest.mark.parametrize("text", ["", "0", "5-3", "1,", "one"])
def test_wrong_pages_are_refused(text):
    with pytest.raises(UsageError, match="1,3-5"):
        parse_pages(text)


@pytest.mark.parametrize("preset", [[], ["--preset", "paper"]])
def test_rank_puts_the_query_itself_first(capsys, preset):
    query = str(SYMBOLS / "horn.png")
    assert main(["rank", query, "--in", str(SYMBOLS), "--top", "3", "--json", "out.json", *preset]) == 0
    (ranking,) = json.loads(Path("out.json").read_text())["rankings"]
    assert (ranking["query"], ranking["results"][0]["file"], len(ranking["results"])) == (query, query, 3)
    assert query in capsys.readouterr().out


def test_the_installed_command_lists_plugins():
    command = [Path(sys.executable).with_name("scip-spot"), "plugins", "--json", "out.json"]
    assert "rings=" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    listing = json.loads(Path("out.json").read_text())
    for kind, name in {"detector": "dog", "descriptor": "scip", "index": "tfidf"}.items():
        assert name in [plugin["name"] for plugin in listing[kind]]
