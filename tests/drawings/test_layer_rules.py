"""Content that a membership dictionary governs is read only where a viewer shows it."""

import io

import pymupdf
import pytest
from PIL import Image

from scip_spot import read_zones
from scip_spot.drawings.pdf_painter import PdfPainter
from scip_spot.drawings.reader import open_drawing

# A and B are on, and X and Y off. Each rule, whether it shows, and whether it does without A.
RULES = [
    ("/OCGs[A X]", True, False),
    ("/OCGs[X Y]/P/AnyOn", False, False),
    ("/OCGs[A B]/P/AllOn", True, False),
    ("/OCGs[A X]/P/AllOn", False, False),
    ("/OCGs[A B]/P/AnyOff", False, True),
    ("/OCGs[A X]/P/AnyOff", True, True),
    ("/OCGs[A X]/P/AllOff", False, True),
    ("/OCGs[X Y]/P/AllOff", True, True),
    ("/OCGs A", True, False),
    ("/OCGs X", False, False),
    ("/OCGs A/P/AllOff", False, True),
    ("/OCGs[null A]/P/AllOn", True, False),
    ("/OCGs[]", True, True),
    ("", True, True),
    ("/OCGs[A]/VE[/And A X]", False, False),
    ("/OCGs[X]/VE[/Or X A]", True, False),
    ("/VE[/Not A]", False, True),
    ("/VE[/And B[/Or X[/Not[/And A B]]]]", False, True),
]
MIDDLES = 20, 50, 80, 110  # of marked content, a form, an image, and marked content within a form


def governed(path, rule):
    document, inner = pymupdf.open(), pymupdf.open()
    page = document.new_page(width=200, height=100)
    layers = {name: document.add_ocg(name, on=name in "AB") for name in "ABXY"}
    for name, xref in layers.items():
        rule = rule.replace(f" {name}", f" {xref} 0 R").replace(f"[{name}", f"[{xref} 0 R")
    document.update_object(oc := document.get_new_xref(), f"<</Type/OCMD{rule}>>")
    page.draw_rect((15, 15, 25, 25), fill=0, oc=oc)
    inner.new_page(width=10, height=10).draw_rect((0, 0, 10, 10), fill=0)
    page.show_pdf_page(pymupdf.Rect(45, 15, 55, 25), inner, oc=oc)
    Image.new("L", (4, 4)).save(picture := io.BytesIO(), "PNG")
    page.insert_image((75, 15, 85, 25), stream=picture.getvalue(), oc=oc)
    resources = f"<</Properties<</M<</Type/OCMD{rule}>>>>>>"
    document.update_object(form := document.get_new_xref(), f"<</Subtype/Form/BBox[0 0 200 100]/Resources{resources}>>")
    document.update_stream(form, b"/OC/M BDC 105 75 10 10 re f EMC")
    document.xref_set_key(int(document.xref_get_key(page.xref, "Resources")[1].split()[0]), "XObject/F", f"{form} 0 R")
    page.insert_text((20, 60), "LIVE", oc=oc)
    page.draw_polyline([(150, 50), (155, 60), (160, 50)], oc=oc)
    last = page.get_contents()[-1]
    document.update_stream(last, document.xref_stream(last) + b" /F Do")
    page.add_rect_annot((150, 50, 160, 60)).set_info(title="AutoCAD SHX Text", content="SHX")
    markup = page.add_rect_annot((5, 5, 90, 90))
    markup.set_info(subject="Office")
    document.xref_set_key(markup.xref, "OC", f"{oc} 0 R")
    document.save(path)
    return path


def check(drawing, shown):
    page = drawing.read(1, 72)
    finer = page.magnifier.draw(2, (0, 0, 400, 200), 1)[0]
    painted = PdfPainter(drawing, 1).pixels(1, (0, 0, 200, 100))
    for x in MIDDLES:
        assert (page.ink[20, x] > 128, finer[40, 2 * x] > 128, painted[20, x, 0] < 128) == (shown,) * 3, x
    assert [text.words for text in drawing.texts(1)] == ["LIVE", "SHX"] * shown
    assert page.markups == ("shape",) * shown


@pytest.mark.parametrize(("rule", "shown", "shown_without_a"), RULES)
def test_ink_text_and_markups_follow_the_rule(tmp_path, rule, shown, shown_without_a):
    path = governed(tmp_path / "a.pdf", rule)
    with open_drawing(path) as drawing:
        check(drawing, shown)
        drawing.skip_layers(["A"])
        check(drawing, shown_without_a)
        assert sorted(drawing.layers()) == list("ABXY")
    assert [zone.name for zone in read_zones(path)] == ["Office"] * shown
