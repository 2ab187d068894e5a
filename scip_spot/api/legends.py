"""Reading a legend."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from scip_spot.records import Box, Source

if TYPE_CHECKING:
    from scip_spot.legends.records import Legend


def read_legend(
    source: Source,
    page: int,
    box: Box | None = None,
    *,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    language: str = "eng",
) -> "Legend":
    """Turn each row in the box, or on the whole page, into a named example. `language` is Tesseract's, for OCR."""
    from scip_spot.api.inputs import Opener, check_box
    from scip_spot.drawings.memory import within_memory
    from scip_spot.legends.reading import read_rows

    if box is not None:
        check_box(box, "the legend")
    holder = Opener(password, ask_password).probe(source, "legend")
    with holder.open() as drawing, within_memory(holder.file, page):
        box = box or (0, 0, *drawing.page_size(page))
        return read_rows(source, drawing.read(page), drawing.texts(page), box, language)
