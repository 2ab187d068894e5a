"""Matches as PDF annotations."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pymupdf

from scip_spot.records import Box, Match
from scip_spot.reports.colours import Colour
from scip_spot.reports.count_groups import count_keys, group
from scip_spot.reports.earlier_marks import not_yet_marked, remove_untouched
from scip_spot.reports.layers import Layers
from scip_spot.reports.mark import AUTHOR, PRINT_FLAG, Mark, in_pdf_space, lay_out
from scip_spot.reports.page_notes import renew_note
from scip_spot.reports.pdf_objects import add_object, items, numbers, reference, set_annotations, text

_TINT_OPACITY = 0.15


@dataclass(frozen=True)
class Marking:
    """What to mark in one drawing: the symbols searched for, and the matches on each page that was searched."""

    symbols: list[str]
    pages: dict[int, list[Match]]
    region: Box | None
    count_groups: bool
    notes: Mapping[int, Sequence[str]]
    colours: Sequence[int | None] = ()


def add_marks(
    document: pymupdf.Document, marking: Marking, page_size: Callable[[int], tuple[float, float]], layered: bool
) -> dict[str, Colour]:
    """Put one annotation a match in place of our earlier ones, and return each symbol's colour.

    `page_size` gives a page's size in the units of the matches.
    """
    layers = Layers(document, marking.symbols, marking.colours)
    if layered:
        for name in marking.symbols:
            layers.of_symbol(name)
    resources = add_object(document, f"<</ExtGState<</Tint<</ca {_TINT_OPACITY}>>>>>>")
    for number, matches in marking.pages.items():
        page, size = document[number - 1], page_size(number)
        region = None if marking.region is None else in_pdf_space(page, size, marking.region)
        before = items(reference(document, page.xref), "Annots")
        kept = remove_untouched(document, before, marking.symbols, region)
        marks = not_yet_marked(lay_out(page, size, matches, layers.colours, marking.count_groups), kept)
        added, counts = [], defaultdict(list)
        for mark in marks:
            is_counted = mark.match.status == "match"
            keys = f"/P {page.xref} 0 R{_look(document, mark, resources)}{_words(mark)}"
            if layered:
                keys += f"/OC {layers.of_symbol(mark.match.symbol) if is_counted else layers.of_doubtful()} 0 R"
            is_grouped = is_counted and marking.count_groups
            source = f"<</Type/Annot/Subtype/Polygon{keys}{count_keys(mark) if is_grouped else ''}>>"
            added.append(reference(document, add_object(document, source)))
            if is_grouped:
                counts[mark.match.symbol].append(added[-1])
        for members in counts.values():
            group(document, members)
        if added or len(kept) < len(before):
            set_annotations(document, page.xref, kept + added)
    for number, sentences in marking.notes.items():
        renew_note(document, number, sentences, marking.symbols)
    return layers.colours


def _look(document: pymupdf.Document, mark: Mark, resources: int) -> str:
    """The keys that place and draw a mark."""
    rect, rgb, dashes = numbers(mark.rect), numbers(mark.colour), numbers(mark.dashes)
    first, *rest = map(numbers, zip(mark.vertices[::2], mark.vertices[1::2], strict=True))
    path = f"{first} m " + "".join(f"{point} l " for point in rest)
    appearance = add_object(
        document,
        f"<</Type/XObject/Subtype/Form/BBox[{rect}]/Resources {resources} 0 R>>",
        f"/Tint gs {rgb} RG {rgb} rg {mark.width:.3f} w 1 j [{dashes}] 0 d {path}{'s' if dashes else 'b'}".encode(),
    )
    border = f"/S/D/D[{dashes}]" if dashes else "/S/S"
    return (
        f"/F {PRINT_FLAG}/Rect[{rect}]/Vertices[{' '.join([first, *rest])}]/C[{rgb}]"
        f"/BS<</W {mark.width:.3f}{border}>>/AP<</N {appearance} 0 R>>"
    )


def _words(mark: Mark) -> str:
    """The keys that a viewer lists."""
    return (
        f"/NM({mark.id})/T({AUTHOR})/M({mark.date})/CreationDate({mark.date})"
        f"/Subj{text(mark.subject)}/Label{text(mark.label)}/Contents{text(mark.comment)}"
    )
