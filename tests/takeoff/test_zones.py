"""Which zone a match is in, and reading zones and text from PDFs."""

import math
from dataclasses import replace
from itertools import product

import pymupdf
import pytest
import shapely

from scip_spot import Match, PageResult, UsageError, Zone, read_zones
from scip_spot.drawings.inputs import Opener
from scip_spot.drawings.reader import open_drawing
from scip_spot.takeoff.markup_zones import zones_in
from scip_spot.takeoff.zones import all_but, check_zone, corners, zone_page


def placed(points, *zones):
    boxes = [(x - 1, y - 1, x + 1, y + 1) for x, y in points]
    matches = tuple(Match("f", 1, "a", "match", 0.9, box, corners(box), 0, 1, False, 1) for box in boxes)
    return zone_page(PageResult("f", 1, True, matches), zones)


def names(points, *zones):
    found = [match.zone for match in placed(points, *zones).matches]
    assert found == [match.zone for match in placed(points, *zones[::-1]).matches]
    return found


def test_a_point_on_a_shared_border_is_in_exactly_one_zone():
    halves = [((0, 0), (9, 3), (9, 9), (0, 9)), ((9, 3), (0, 0), (0, -9), (9, -9)), corners((9, -9, 20, 9))]
    for point in [(k * 0.3, k * 0.1) for k in range(31)] + [(9, 5), (9, -5)]:
        assert sum(names([point], Zone("z", polygon)) == ["z"] for polygon in halves) == 1


def test_the_smallest_of_nested_or_overlapping_zones_wins_and_then_the_first_name():
    zones = (
        Zone("floor", corners((0, 0, 99, 99))),
        Zone("b", corners((0, 0, 20, 9))),
        Zone("a", corners((10, 0, 30, 9))),
    )
    assert names([(5, 5), (15, 5), (50, 50), (200, 5)], *zones) == ["b", "a", "floor", None]


def test_concave_and_self_crossing_zones():
    ell = Zone("L", [(0, 0), (4, 0), (4, 6), (10, 6), (10, 10), (0, 10)])
    assert names([(2, 2), (8, 8), (8, 2)], ell) == ["L", "L", None]
    bow = Zone("bow", [(0, 0), (10, 10), (10, 0), (0, 10)])
    check_zone(bow)
    assert names([(1, 5), (9, 5), (5, 1)], bow, Zone("small", corners((8, 4, 10, 6)))) == ["bow", "small", None]


def test_an_exclusion_wins_over_a_smaller_zone():
    page = placed(
        [(5, 5), (50, 5)], Zone("room", corners((4, 4, 6, 6))), Zone("x", corners((0, 0, 9, 9)), excluded=True)
    )
    assert ([match.zone for match in page.matches], [match.zone for match in page.excluded]) == ([None], ["x"])


def test_all_but_a_box_leaves_its_top_and_left_edges():
    page = placed(product((-5, 0, 5, 9, 20), repeat=2), Zone("out", all_but((0, 0, 9, 9)), excluded=True))
    assert [(match.box[0] + 1, match.box[1] + 1) for match in page.matches] == list(product((0, 5), repeat=2))


def test_zones_of_other_pages_are_ignored():
    box = corners((0, 0, 9, 9))
    assert names([(5, 5)], Zone("a", box, "g"), Zone("b", box, "f", 2), Zone("c", box, "f", 1)) == ["c"]


@pytest.mark.parametrize("polygon", [[], [(0, 0), (1, 1), (2, 2)], [(0, 0), (1, 0), (math.nan, 1)], (0, 0, 9, 9)])
def test_a_zone_with_no_area_is_refused(polygon):
    with pytest.raises(UsageError, match="no area"):
        check_zone(Zone("z", polygon))


def with_markups(path, *markups, keys=()):
    document = pymupdf.open()
    page = document.new_page(width=300, height=200)
    page.insert_text((100, 100), "R12      two words", fontsize=8)
    page.insert_text((2, 10), "cut", fontsize=8)
    document.xref_set_key(page.xref, "Annots", f"[{''.join(f'<<{each}>>' for each in markups)}]")
    for key, value in keys:
        document.xref_set_key(page.xref, key, value)
    document.save(path)
    return path


def test_names_and_kinds_of_markups(tmp_path):
    polygon, square = "/Subtype/Polygon/Vertices[0 0 50 0 0 50]", "/Subtype/Square/Rect[0 0 50 50]"
    path = with_markups(
        tmp_path / "a.pdf",
        "/Subtype/Polygon/Vertices[0 0 90 0 0 120]/IT/PolygonDimension"
        "/Label(East)/Subj(Area Measurement)/Contents(East\\rA = 1,204.5 sf)",
        f"{polygon}/IT/PolygonCloud/Subj(Cloud)/Contents(Level 2)",
        f"{square}/RD[5 5 5 5]/Subj(Title block)/Contents(exclude)",
        f"{square}/Subj(Rectangle)/Contents(Exclusive suite)",
        f"{polygon}/Subj(Area Measurement)/Contents(88 sq m)",
        f"{polygon}/Subj(door)/NM(scip-spot-1)/T(Someone)",
        f"{polygon}/Subj(doors)/IT/PolygonCount",
        f"{polygon}/Subj(hidden)/F 2",
        f"{square}/T(AutoCAD SHX Text)/Contents(P1)",
        "/Subtype/Polygon/Subj(empty)",
    )
    notices = []
    zones = read_zones(path, notice=notices.append)
    expected = [("Level 2", False), ("Title block", True), ("Exclusive suite", False), ("East", False)]
    assert [(zone.name, zone.excluded) for zone in zones] == expected
    assert set(zones[1].polygon) == set(corners((5, 155, 45, 195)))
    assert len(notices) == 3 and "(1 on page 1)" in notices[0] and "'empty'" in notices[1] and "'East'" in notices[2]


def test_ellipses_and_closed_polylines_are_zones(tmp_path):
    path = with_markups(
        tmp_path / "a.pdf",
        "/Subtype/Circle/Rect[0 0 100 50]/Subj(Ellipse)/Contents(Exclude detail)",
        "/Subtype/PolyLine/Vertices[0 0 50 0 0 50 0 1]/Subj(Polyline)/Contents(West)",
        "/Subtype/PolyLine/Vertices[0 0 50 0 50 50 90 50]/Subj(cable)",
    )
    ellipse, outline = read_zones(path)
    assert (ellipse.excluded, outline.name) == (True, "West")
    assert shapely.Polygon(ellipse.polygon).area == pytest.approx(math.pi * 50 * 25, rel=0.01)
    assert shapely.Polygon(ellipse.polygon).bounds == pytest.approx((0, 150, 100, 200), abs=0.01)


OFFICE = "/Subtype/Square/Rect[0 0 100 100]/Subj(Office)"
PATCH = "/Vertices[10 10 40 10 40 40 10 40 10 10]/Subj(Patch)"


def zoned(tmp_path, points, *markups, exclude=()):
    """The zone of each point in PDF space, and what the user is told."""
    holder, notices = Opener(None).probe(with_markups(tmp_path / "a.pdf", *markups), ""), []
    zones = [replace(zone, file=None) for zone in zones_in(holder, [1], notices.append, exclude)]
    return names([(x, 200 - y) for x, y in points], *zones), " ".join(notices)


@pytest.mark.parametrize(
    "kind",
    [
        "PolyLine/IT/PolyLineDimension",
        "PolyLine/IT/Polylength",
        "PolyLine/Measure<<>>",
        "Polygon/IT/PolygonRadius",
        "Polygon/IT/PolygonDimension/MeasurementTypes 130",
        "Circle/Rect[10 10 40 40]/IT/CircleDimension",
    ],
)
def test_a_length_measurement_is_no_zone(tmp_path, kind):
    found, said = zoned(tmp_path, [(20, 20)], f"/Subtype/{kind}{PATCH}")
    assert found == [None] and "length measurements are not zones (1 on page 1: 'Patch')" in said


@pytest.mark.parametrize("keys", ["/IT/PolygonDimension/MeasurementTypes 129", "/IT/PolygonVolume", "/Measure<<>>"])
def test_an_area_measurement_takes_nothing_from_a_drawn_zone(tmp_path, keys):
    area = f"/Subtype/Polygon{keys}"
    found, said = zoned(tmp_path, [(20, 20)], area + PATCH, OFFICE)
    assert found == ["Office"] and "'Patch'" in said
    across = f"{area}/Vertices[-20 40 120 40 120 60 -20 60]/Subj(Corridor)"
    points = [(-10, 50), (50, 50), (110, 50), (110, 70)]
    assert zoned(tmp_path, points, across, OFFICE)[0] == ["Corridor", "Office", "Corridor", None]


def test_an_area_measurement_is_otherwise_a_zone_and_the_user_is_told(tmp_path):
    floor = "/Subtype/Polygon/IT/PolygonDimension/Vertices[0 0 200 0 200 150 0 150]/Subj(Floor)"
    holes = "/Cutouts[[110 10 140 10 140 40 110 40][160 110 190 110 190 140 160 140]]"
    points = [(20, 20), (150, 75), (120, 20), (170, 120), (120, 50)]
    found, said = zoned(tmp_path, points, floor + holes, OFFICE)
    assert found == ["Office", "Floor", None, None, "Floor"] and "taken as zones" in said


def test_an_area_measurement_may_exclude_part_of_a_zone(tmp_path):
    area = f"/Subtype/Polygon/IT/PolygonDimension{PATCH}"
    assert zoned(tmp_path, [(20, 20), (60, 60)], OFFICE, area, exclude=["pat*"])[0] == ["Office"]
    assert zoned(tmp_path, [(20, 20), (60, 60)], OFFICE, f"{area}/Contents(Exclude)")[0] == ["Office"]


@pytest.mark.parametrize(
    "outline",
    [
        "/Vertices[50 0 100 0 100 60 50 60]/Curves[1 180 0 180 60 3 90 60 90 0]",
        "/Path[[50 0][100 0][180 0 180 60 100 60][50 60][90 60 90 0 50 0]]",
    ],
)
def test_sides_that_bow_out_and_in_are_followed(tmp_path, outline):
    points = [(159, 30), (161, 30), (150, 5), (79, 30), (81, 30)]
    assert zoned(tmp_path, points, f"/Subtype/Polygon{outline}/Subj(Bay)") == (["Bay", None, None, None, "Bay"], "")


@pytest.mark.parametrize(("keys", "cause"), [("/Curves[9 1 1 2 2]", "curved sides"), ("/Rotation 30", "rotation")])
def test_a_shape_that_cannot_be_followed_is_named(tmp_path, keys, cause):
    found, said = zoned(tmp_path, [(20, 20)], f"/Subtype/Polygon{PATCH}{keys}")
    assert found == ["Patch"] and cause in said and "'Patch'" in said


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_zones_and_texts_lie_on_their_ink_on_a_turned_and_cropped_page(tmp_path, turn):
    markups = [
        f"/Subtype/Square/Rect[98 97 118 109]{keys}" for keys in ("/Subj(z)", "/T(AutoCAD SHX Text)/Contents(S)")
    ]
    keys = [("Rotate", str(turn)), ("CropBox", "[40 30 280 170]"), ("UserUnit", "2")]
    path = with_markups(tmp_path / "a.pdf", *markups, keys=keys)
    with open_drawing(path) as drawing:
        page = drawing.read(1, 72)
        assert drawing.texts(1) == page.texts
    assert [text.words for text in page.texts] == ["R12", "two words", "S"]
    live, _, comment = page.texts
    x0, y0, x1, y1 = map(round, live.box)
    assert page.ink[y0:y1, x0:x1].mean() > 20
    assert live.direction == pytest.approx((math.cos(math.radians(turn)), math.sin(math.radians(turn))))
    assert comment.box == pytest.approx(live.box, abs=8)
    assert set(read_zones(path)[0].polygon) == set(corners(comment.box))


def test_hidden_ocr_text_is_there_and_a_skipped_layers_is_not(tmp_path):
    document = pymupdf.open()
    page, layer = document.new_page(), document.add_ocg("Old")
    page.insert_text((50, 50), "OCR1", render_mode=3)
    page.insert_text((50, 100), "OLD1", oc=layer)
    for y, oc in ((150, layer), (200, 0)):
        page.draw_polyline([(50, y), (55, y + 10), (60, y)], oc=oc)
        page.add_rect_annot((50, y, 60, y + 10)).set_info(title="AutoCAD SHX Text", content=f"V{y}")
    document.save(tmp_path / "a.pdf")
    with open_drawing(tmp_path / "a.pdf") as drawing:
        assert [text.words for text in drawing.texts(1)] == ["OCR1", "OLD1", "V150", "V200"]
        drawing.skip_layers(["Old"])
        assert [text.words for text in drawing.texts(1)] == ["OCR1", "V200"]
