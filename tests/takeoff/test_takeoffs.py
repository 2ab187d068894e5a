"""Tags, zones and legends through `find`, as far as its reports."""

import csv
import json
from pathlib import Path

import openpyxl
import pymupdf
import pytest

import scip_spot
from scip_spot import Example, Settings, UsageError, Zone
from scip_spot.cli.main import main
from scip_spot.symbols.legends.records import Legend, SkippedRow
from scip_spot.takeoff.zones import corners

BOX = (37, 37, 67, 73)
EXAMPLES = (Example("flag", "plan.pdf", 1, BOX),)
FLAG = ["--symbol", "flag=plan.pdf@1:37,37,67,73", "--sizes", "1", "--jobs", "1", "--json", "out.json"]
TAGS = ["F1", "F2", "F2", "=F4", None]


def plan(*pages):
    """Each page has five flags, 100 apart from x = 40, with those tags."""
    document = pymupdf.open()
    for tags in pages:
        page = document.new_page(width=520, height=120)
        for x, tag in zip(range(40, 500, 100), tags, strict=True):
            for line in ([(0, 30), (0, 0), (24, 8), (0, 16)], [(0, 30), (14, 30), (14, 23)]):
                page.draw_polyline([(x + across, 40 + down) for across, down in line], width=1)
            if tag:
                page.insert_text((x, 33), tag, fontsize=8)
    return document


def draw_zones(document):
    for name, x0, x1 in (("=West", 0, 220), ("Detail", 220, 320), ("Exclude title", 320, 420)):
        document[0].add_rect_annot((x0, 5, x1, 110))
        document.xref_set_key(document[0].annot_xrefs()[-1][0], "Subj", f"({name})")
    return document


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_zones(plan(TAGS)).save("plan.pdf")


def run(*flags, status=0):
    assert main(["find", *flags, *FLAG]) == status
    return json.loads(Path("out.json").read_text())


def find(drawing="plan.pdf", examples=EXAMPLES, **options):
    return scip_spot.find(drawing, examples, settings=Settings(sizes=(1, 1)), jobs=1, **options)


def from_left(report, key):
    return [match[key] for match in sorted(report["matches"], key=lambda match: match["box"])]


def sheet(name):
    return list(openpyxl.load_workbook("out.xlsx")[name].values)[1:]


def comments(path):
    return [mark.info["content"] for page in pymupdf.open(path) for mark in page.annots([pymupdf.PDF_ANNOT_POLYGON])]


def test_tags_reach_every_report_as_text(capsys):
    report = run("plan.pdf", "--by-tag", "--csv", "out.csv", "--xlsx", "out.xlsx", "-o", "out.pdf")
    assert from_left(report, "tag") == TAGS and from_left(report, "zone") == [None] * 5
    assert [report["matches"][k]["tag"] for k in report["untagged"]] == [None]
    [repeated] = report["repeated_tags"]
    assert [report["matches"][k]["tag"] for k in repeated["matches"]] == ["F2", "F2"]
    assert sheet("Tags") == [(tag, "flag", n, 0) for tag, n in (("=F4", 1), ("F1", 1), ("F2", 2), ("(no tag)", 1))]
    assert openpyxl.load_workbook("out.xlsx")["Tags"]["A2"].data_type == "s"
    assert [row[0] for row in sheet("Tag report")] == ["no tag", "tag used 2 times", "tag used 2 times"]
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert sorted(row["tag"] for row in rows) == ["", "'=F4", "F1", "F2", "F2"]
    assert sum(comment.startswith("flag: tag F2, score") for comment in comments("out.pdf")) == 2
    out = " ".join(capsys.readouterr().out.split())
    assert "flag F2 2 0" in out and "No tag: 1 (flag x1)" in out and "twice or more: 1 (F2 x2)" in out


def test_filtering_and_splitting(capsys):
    report = run("plan.pdf", "--tag", "f*", "--split", "F2")
    assert [(each["tag"], each["count"]) for each in report["by_tag"]] == [("F2", 2), (None, 1)]
    assert (report["symbols"][0]["count"], report["left_out_by_tag"]) == (3, 2)
    assert "Left out by --tag: 2, of which 1 with no tag" in capsys.readouterr().out


def test_a_filter_does_not_count_zero_on_a_page_with_no_text(capsys):
    plan(TAGS, [None] * 5).save("mixed.pdf")
    assert main(["find", "mixed.pdf", *FLAG, "--tag", "F*", "--pages", "2"]) == 1
    assert "page 2 has no text" in capsys.readouterr().err and not Path("out.json").exists()
    report = run("mixed.pdf", "--tag", "F*", status=1)
    assert [page["searched"] for page in report["pages"]] == [True, False] and len(report["matches"]) == 3


def test_a_store_gives_the_same_tags_without_opening_the_drawing(monkeypatch):
    Path("copy.pdf").write_bytes(plan(TAGS).tobytes())
    scip_spot.index("copy.pdf", "store", jobs=1)
    direct, opened, real = find("copy.pdf"), [], pymupdf.open
    monkeypatch.setattr(pymupdf, "open", lambda name, *rest, **more: opened.append(name) or real(name, *rest, **more))
    assert find((), store="store").matches == direct.matches
    assert {match.tag for match in direct.matches} == set(TAGS) and set(opened) == {"plan.pdf"}


def test_zones_from_markups_add_up(capsys):
    report = run("plan.pdf", "--zones", "--xlsx", "out.xlsx")
    assert from_left(report, "zone") == ["=West", "=West", "Detail", None]
    assert [(each["zone"], each["count"]) for each in report["by_zone"]] == [("=West", 2), ("Detail", 1), (None, 1)]
    assert sheet("Zones") == [("=West", "flag", 2, 0), ("Detail", "flag", 1, 0), ("(no zone)", "flag", 1, 0)]
    assert sheet("Excluded") == [("Exclude title", "flag", 1, 0)]
    assert "Excluded: 1 (Exclude title x1)" in capsys.readouterr().out


def test_marking_again_takes_our_marks_out_of_an_exclusion_and_never_reads_them_as_zones():
    run("plan.pdf", "-o", "a.pdf")
    assert len(comments("a.pdf")) == 5
    report = run("a.pdf", "--zones", "--exclude", "det*", "-o", "b.pdf")
    assert from_left(report, "zone") == ["=West", "=West", None] and len(comments("b.pdf")) == 3
    assert [zone.name for zone in scip_spot.read_zones("b.pdf")] == ["=West", "Detail", "Exclude title"]


def test_a_legend_gives_examples_and_is_not_counted():
    skipped = SkippedRow("Cable", (0, 80, 99, 99), "a line style")
    legend = Legend(Path("plan.pdf").absolute(), 1, (0, 0, 99, 99), EXAMPLES, (skipped,))
    notices = []
    result = find(examples=(), legends=[legend], notice=notices.append)
    assert result.counts() == {"flag": 4} and [match.zone for match in result.pages[0].excluded] == ["the legend"]
    assert "Skipped the legend's row 'Cable': a line style" in notices


def test_zones_given_to_the_api():
    zones = [Zone("west", corners((0, 0, 200, 99)), Path("plan.pdf").absolute()), Zone("all", corners((0, 0, 999, 99)))]
    result = find(zones=zones, region=(100, 0, 400, 120))
    assert sorted(match.zone for match in result.matches) == ["all", "all", "west"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": "Detial"}, "choose from: '=West', 'Detail'"),
        ({"tags": ""}, "pattern is empty"),
        ({"zones": [Zone("z", corners(BOX), "other.pdf")]}, "not searched"),
        ({"zones": [Zone("z", corners(BOX), page=2)]}, "from 1 to 1"),
        ({"zones": [Zone(" ", corners(BOX))]}, "no name"),
        ({"drawing": "bare.pdf", "markup_zones": True}, "no page searched has a named"),
    ],
)
def test_what_would_quietly_change_nothing_is_refused(options, message):
    plan(TAGS).save("bare.pdf")
    with pytest.raises(UsageError, match=message):
        find(**options)
