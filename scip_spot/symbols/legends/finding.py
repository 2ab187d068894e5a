"""`find_legends`: every legend of a set, each read once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from scip_spot.drawings.handover import leave_page
from scip_spot.drawings.inputs import Input, Opener, as_list, list_sources, unreadable
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.errors import DrawingError, UsageError
from scip_spot.progress import Progress, ignore
from scip_spot.records import Box, Source
from scip_spot.symbols.legends.facing import describes
from scip_spot.symbols.legends.locating import legend_boxes
from scip_spot.symbols.legends.parts import Mask, Rect
from scip_spot.symbols.legends.reading import read_rows
from scip_spot.symbols.legends.records import UNREAD, Legend
from scip_spot.symbols.legends.repeats import KnownRows, is_same_ink, mask_of
from scip_spot.takeoff.title_blocks import title_block


class Legends:
    """Gathers a set's legends from its pages, one page at a time. `notice` hears where each is."""

    def __init__(self, notice: Callable[[str], None] = ignore) -> None:
        self.found: list[Legend] = []
        self._notice, self._rows, self._inks = notice, KnownRows(), list[tuple[Mask, int]]()

    def read(self, source: Source, page: Page) -> list[Box]:
        """Take in the page's legends, and return their boxes, those of repeated ones too."""
        boxes = []
        for box in legend_boxes(page):
            with suppress(UsageError):  # It only looked like a legend.
                boxes += [box] * self._take(source, page, box)
        return boxes

    def _take(self, source: Source, page: Page, box: Box) -> bool:
        """Whether it is a legend, new or repeated."""
        ink = mask_of(page, box)
        first = next((number for known, number in self._inks if is_same_ink(known, ink)), None)
        if first is None:
            legend = read_rows(source, page, box)
            if not _is_worded(legend) or _is_a_logo(legend, page):
                return False
            legend, first = self._rows.new_in(legend, page, len(self.found))
            self._inks.append((ink, first))
            if legend.examples:
                self.found.append(legend)
                count, place = len({each.name for each in legend.examples}), ",".join(f"{side:g}" for side in box)
                what = f"{count} {'new ' * (len(self.found) > 1)}symbol{'s' * (count > 1)}"
                self._notice(f"Found a legend with {what}: {page.file}@{page.number}:{place}")
                return True
        self.found[first] = replace(self.found[first], copies=(*self.found[first].copies, (source, page.number, box)))
        return True


def _is_worded(legend: Legend) -> bool:
    """Whether its names describe things. Until they were read, tags and values passed for descriptions."""
    names = [example.name for example in legend.examples]
    return 2 * sum(describes(name) or bool(UNREAD.fullmatch(name)) for name in names) >= len(names)


def _is_a_logo(legend: Legend, page: Page) -> bool:
    """A title block may hold a legend, but one picture there with words beside it is none."""
    block = title_block(page) if len(legend.examples) == 1 else None
    return block is not None and Rect(*block).holds_centre(Rect(*legend.box))


def find_legends(
    drawings: Source | Iterable[Source],
    *,
    password: str | Sequence[str] | None = None,
    ask_password: Callable[[str], str] | None = None,
    skip_layers: Iterable[str] = (),
    progress: Callable[[Progress], None] = ignore,
    notice: Callable[[str], None] = ignore,
) -> tuple[Legend, ...]:
    """The legends on every page of files, folders or arrays, for `find`'s `legends`. There may be none.

    Each column of a legend is one `Legend`. A row that an earlier one has is left out, and a legend with no row of its
    own is among that one's `copies`. `notice` hears where each is, and of each page that cannot be read.
    """
    given = as_list(drawings)
    if not given:
        raise UsageError("there is no drawing to look for a legend in; give a file or a folder")
    inputs, unopened = Opener(password, ask_password, skip_layers).probe_batch(list_sources(given, ignore))
    if not inputs:
        raise unreadable(unopened)
    for each in unopened:
        notice(f"Not looked at for legends: {each.reason}")
    legends, done, total = Legends(notice), 0, sum(len(holder.sheets) for holder in inputs)
    for holder in inputs:
        with holder.open() as drawing:
            for number in holder.sheets:
                progress(Progress(f"Looking for legends in {Path(holder.file).name} page {number}", done, total))
                done += 1
                try:
                    with within_memory(holder.file, number):
                        _look_at(legends, holder, drawing.read(number))
                except DrawingError as error:
                    notice(f"Not looked at for legends: {error}")
    return tuple(legends.found)


def _look_at(legends: Legends, holder: Input, page: Page) -> None:
    known = len(legends.found)
    legends.read(holder.source, page)
    if len(legends.found) > known:  # It holds examples, which a search cuts from it.
        leave_page(holder.source, holder.skip_layers, page)
