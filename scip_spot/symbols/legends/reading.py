"""From a box on a page to a legend's examples."""

from collections.abc import Callable, Iterator, Sequence

from scip_spot.drawings.handover import leave_page, take_page
from scip_spot.drawings.inputs import Opener, check_box
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.records import Box, Example, Source
from scip_spot.symbols.legends.alike import count_shapes, name_notices
from scip_spot.symbols.legends.erasing import strokes_round
from scip_spot.symbols.legends.forms import forms_of
from scip_spot.symbols.legends.lettering import letter_height
from scip_spot.symbols.legends.parts import Line, Mask, Rect, around, groups
from scip_spot.symbols.legends.records import Legend, SkippedRow
from scip_spot.symbols.legends.rows import Layout, Row, words_of
from scip_spot.symbols.legends.shapes import why_no_symbol, without_leads
from scip_spot.symbols.legends.texts import Lettered, read_lettering

MOST_PIECES = 3000  # of pictures; a full sheet of legend has some hundreds
_REPEATS = 3  # rows for each different picture, as on a plan with a tag by each symbol
_NEXT_ROW, _NEXT_COLUMN, _DRAWING = 15, 25, 40  # letter heights
_PAPER_PX = 2  # round an example's ink
_SURROUNDINGS = 0.45  # of an example's size: as far as the search looks round it


def read_rows(source: Source, page: Page, box: Box) -> Legend:
    where = f"the legend box {','.join(f'{side:g}' for side in box)} on page {page.number} of {page.file}"
    width, height = (side / per for side, per in zip(page.ink.shape[::-1], page.px_per_unit, strict=True))
    if not Rect(0, 0, width, height).holds_centre(Rect(*box)):
        raise UsageError(
            f"{where} is off the page, which is {width:.0f} × {height:.0f}; give x0,y0,x1,y1 from its top left"
        )
    lettered = read_lettering(page, page.texts, box)
    if lettered is None:
        raise UsageError(f"{where} holds no text; box the legend's pictures together with their names")
    view, letter = lettered.view, letter_height(lettered.lines)
    drawn = _drawn_pieces(lettered, letter)
    if len(drawn) > MOST_PIECES:
        raise UsageError(f"{where} holds too much to be a legend; box the legend alone")
    layout = Layout(lettered.pieces, drawn, lettered.lines, lettered.rules, letter)
    if _is_scattered(layout, letter):
        raise UsageError(f"{where} does not look like a legend, since few of its rows line up; box the legend alone")
    if _holds_a_drawing(layout, letter):
        raise UsageError(f"{where} does not look like a legend, since it holds a drawing; box the legend alone")
    examples, pictures, captions, skipped = [], [], [], []
    for number, row in enumerate(_in_reading_order(layout.rows), 1):
        name = words_of(row.name)
        if reason := _why_no_symbol(row, lettered, letter):
            whole = around([row.picture, *(line.rect for line in row.name)])
            skipped.append(SkippedRow(name, view.page_box(whole), reason))
            continue
        for variant in forms_of(row, lettered.pieces, letter):
            example, picture = _example(name or f"Row {number}", source, page.number, variant, lettered, letter)
            examples.append(example)
            pictures.append(picture)
            captions.append(view.page_box(around(line.rect for line in row.name)))
    skipped += _unpaired(layout, lettered, letter)
    if not examples:
        raise UsageError(f"{where} has no row with a symbol and a name; box the pictures together with their names")
    if len(examples) >= _REPEATS * count_shapes(pictures) + _REPEATS:
        raise UsageError(f"{where} does not look like a legend, since it repeats a few pictures; box the legend alone")
    notices = [*filter(None, [lettered.notice]), *name_notices([example.name for example in examples], pictures)]
    return Legend(source, page.number, box, tuple(examples), tuple(skipped), tuple(notices), tuple(captions))


def _drawn_pieces(lettered: Lettered, letter: float) -> list[int]:
    """The pieces centred in the box that are neither letters, underlines nor crumbs of rules."""
    rects, box = lettered.pieces.rects, lettered.view.box
    other = {k for line in lettered.lines for k in line.pieces}
    for line in lettered.lines:
        under = line.rect.grown(0.6 * line.rect.height)._replace(y0=line.rect.y)
        if not line.is_short:
            other.update(k for k in lettered.pieces.reaching(under) if under.holds(rects[k]))
    return [
        k
        for k, rect in rects.items()
        if k not in other
        and box.holds_centre(rect)
        and rect.size > 0.08 * letter
        and not lettered.rules.has_crumb(rect)
    ]


def _is_scattered(layout: Layout, letter: float) -> bool:
    """Whether this is part of a drawing, where text happens to lie beside some things."""
    rows = layout.rows
    if not rows or (len(rows) <= 2 and sum(row.drawn.size > letter for row in layout.nameless) <= 3):
        return False
    in_line = sum(any(other is not row and _are_in_line(row, other, letter) for other in rows) for row in rows)
    return 2 * in_line <= len(rows)


def _holds_a_drawing(layout: Layout, letter: float) -> bool:
    """Whether something is far larger than any symbol, and many things have no name."""
    nameless = sum(row.drawn.size > letter for row in layout.nameless)
    largest = max((row.drawn.size for row in layout.rows + layout.nameless), default=0)
    return largest > _DRAWING * letter and nameless >= max(8, len(layout.rows) / 4)


def _are_in_line(one: Row, other: Row, letter: float) -> bool:
    """Whether they are neighbours down a column, or across a strip."""
    first, second = (around(line.rect for line in row.name) for row in (one, other))
    if min(abs(first.x0 - second.x0), abs(first.x - second.x), abs(first.x1 - second.x1)) < 2 * letter:
        return one.drawn.gap_x(other.drawn) < 2 * letter and one.drawn.gap_y(other.drawn) < _NEXT_ROW * letter
    apart = around([first, one.drawn]).gap_x(around([second, other.drawn]))
    return first.gap_y(second) < 0 and one.drawn.gap_y(other.drawn) < 0 and 0 < apart < _NEXT_COLUMN * letter


def _in_reading_order(rows: list[Row]) -> list[Row]:
    """Down each column in turn."""
    spans = [around([row.drawn, row.name[0].rect]) for row in rows]
    columns = groups(rows, [span._replace(y0=0, y1=0) for span in spans], 0)
    columns.sort(key=lambda column: column[0].drawn.x)
    return [row for column in columns for row in sorted(column, key=lambda row: row.drawn.y)]


def _why_no_symbol(row: Row, lettered: Lettered, letter: float) -> str | None:
    return why_no_symbol(lettered.view.ink[row.drawn.window] * lettered.pieces.mask(row.pieces, row.drawn), letter)


def _example(name: str, source: Source, page: int, row: Row, lettered: Lettered, letter: float) -> tuple[Example, Mask]:
    """The row's example, and its ink alone."""
    view, pieces = lettered.view, lettered.pieces
    x0, y0, x1, y1 = without_leads(pieces.mask(row.pieces, row.drawn), letter)
    body = Rect(row.drawn.x0 + x0, row.drawn.y0 + y0, row.drawn.x0 + x1, row.drawn.y0 + y1)
    rect = around([body, *(label.rect for label in row.labels if label.rect.gap(body) <= letter)])
    rect = rect.grown(_PAPER_PX + view.zoom - 1)
    own = row.pieces + [k for label in row.labels for k in label.pieces]
    surroundings = rect.grown(_SURROUNDINGS * rect.size + 14 * view.zoom)
    erased = strokes_round(view, pieces.mask(own, surroundings), surroundings)
    return Example(name, source, page, view.page_box(rect), erased=erased, to_scale=False), pieces.mask(own, rect)


def _unpaired(layout: Layout, lettered: Lettered, letter: float) -> Iterator[SkippedRow]:
    view = lettered.view

    def skipped(lines: list[Line], rect: Rect, reason: str) -> SkippedRow:
        return SkippedRow(words_of(lines), view.page_box(rect), reason)

    for lines in sorted(layout.texts, key=lambda lines: lines[0].rect.y):
        if view.box.holds_centre(rect := around(line.rect for line in lines)):
            is_abbreviation = len(lines) > 1 and any(line.is_short for line in lines)
            yield skipped(lines, rect, "it has letters for a picture" if is_abbreviation else "it has no picture")
    for row in layout.nameless:
        if not _why_no_symbol(row, lettered, letter) and row.drawn.size > letter:
            yield skipped(row.labels, row.picture, "its picture has no name beside it")


def read_legend(
    source: Source,
    page: int,
    box: Box | None = None,
    *,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    language: str = "eng",
) -> Legend:
    """Turn each row in the box, or on the whole page, into a named example. `language` has no effect."""
    if box is not None:
        check_box(box, "the legend")
    holder = Opener(password, ask_password).probe(source, "legend")
    with holder.open() as drawing, within_memory(holder.file, page):
        box = box or (0, 0, *drawing.page_size(page))
        sheet = take_page(source, holder.skip_layers, page) or drawing.read(page)
        leave_page(source, holder.skip_layers, sheet)
        return read_rows(source, sheet, box)
