"""AutoCAD gives the words of its stroked lettering in comments."""

import pymupdf

from scip_spot.drawings.reader import open_drawing


def test_a_comment_on_a_layer_is_read_only_if_the_layer_is_on(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=200, height=100)
    for y, words, on in ((20, "P1", True), (60, "P2", False)):
        comment = page.add_rect_annot((50, y, 70, y + 10))
        comment.set_info(title="AutoCAD SHX Text", content=words)
        comment.set_oc(document.add_ocg(words, on=on))
    document.save(tmp_path / "plan.pdf")
    with open_drawing(str(tmp_path / "plan.pdf")) as drawing:
        assert [text.words for text in drawing.read(1).texts] == ["P1"]
