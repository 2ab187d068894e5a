"""Why little or nothing was found, and what to try. A healthy search gets no advice."""

from collections import Counter
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from scip_spot.records import Advice, Attempt, PageResult, Sizes
from scip_spot.settings import Settings
from scip_spot.spotting.explain.attempts import widest
from scip_spot.spotting.explain.rejections import rival_name
from scip_spot.spotting.prepare.exemplars import Exemplar, Symbol
from scip_spot.spotting.prepare.targets import SMALLEST_PX
from scip_spot.spotting.prepare.templates import INKED, is_bare_outline

SMALL_PX = 12  # an example this small has too few pixels to tell it from letters and specks
TINY_INCHES, USUAL_DPI = 0.12, 300
RUNS_ON = 1.3  # the length of a tiny example's lines outside its box, for each unit inside, above which it is a part
ONE_WAY = 0.85  # the share of a contour that runs one way, above which it is a mere line
PAGES_NAMED = 3
EXPLAIN = "--explain DIR shows each with its reason"

Note = tuple[str, str]  # a kind and a message


def advise(symbols: Sequence[Symbol], pages: Sequence[PageResult], settings: Settings) -> tuple[Advice, ...]:
    """`symbols` are the named ones, in the order of each page's attempts."""
    advice = []
    if blank := [page for page in pages if page.blank]:
        message = f"Nothing is drawn on {name_pages(blank)}; check --pages, and that the drawing's layers are on."
        advice.append(Advice(None, "blank_page", message))
    drawn = [page for page in pages if not page.blank]
    for number, symbol in enumerate(symbols if drawn else ()):
        notes = _Adviser(symbol, drawn, [page.attempts[number] for page in drawn], settings).notes()
        advice += [Advice(symbol.name, kind, message) for kind, message in notes]
    return tuple(advice)


class _Adviser:
    """One symbol over all the pages that have ink."""

    def __init__(self, symbol: Symbol, pages: list[PageResult], attempts: list[Attempt], settings: Settings) -> None:
        self._symbol, self._pages, self._attempts, self._settings = symbol, pages, attempts, settings
        statuses = Counter(match.status for page in pages for match in page.matches if match.symbol == symbol.name)
        self._examples = sum(attempt.examples for attempt in attempts)
        self._found, self._doubtful = statuses["match"] - self._examples, statuses["doubtful"]
        self._is_weak = not self._found or self._doubtful > max(2, statuses["match"])
        self._sizes = widest(attempt.sizes for attempt in attempts)

    def notes(self) -> Iterator[Note]:
        yield from self._on_pages_left_out()
        if self._sizes:
            if self._is_weak:
                yield self._on_count()
            yield from self._on_sizes(self._sizes)
            yield from self._on_ties()
        for number, exemplar in enumerate(self._symbol.exemplars, 1):
            yield from self._on_example(exemplar, f"Example {number}" if self._symbol.exemplars[1:] else "The example")

    def _on_pages_left_out(self) -> Iterator[Note]:
        left_out = [(page, a.too_small) for page, a in zip(self._pages, self._attempts, strict=True) if not a.sizes]
        if small := [page for page, too_small in left_out if too_small]:
            cause = f"Not searched on {name_pages(small)}, where it would be under {SMALLEST_PX} pixels across."
            yield "too_small", f"{cause} Use a finer scan, or larger --sizes."
        if large := [page for page, too_small in left_out if not too_small]:
            cause = f"Not searched on {name_pages(large)}, where it would be much larger than the page."
            yield "too_large", f"{cause} Box just the symbol, or give smaller --sizes."

    def _on_count(self) -> Note:
        if self._found:
            total = self._doubtful + self._found + self._examples
            kind, opening = "mostly_doubtful", f"{self._doubtful} of the {total} matches are doubtful."
        elif self._examples:
            kind, opening = "only_example", "Only the example itself was counted."
        else:
            kind, opening = "nothing_found", "Nothing was counted."
        faults = Counter(fault for attempt in self._attempts for fault in attempt.near_misses)
        if not faults:
            remedy = "If there should be more, box a clean one on the drawing, with no text or wire in the box"
            return kind, f"{opening} Nothing came close. {remedy}{self._narrowed()}."
        ((fault, _),) = faults.most_common(1)
        close = f"{faults.total()} places came close (mostly: " if faults.total() > 1 else "1 place came close ("
        if fault.startswith("lost to"):
            remedy = "Check that the two examples show different symbols"
        else:
            remedy = "If one is right, box it as a further example under the same name; if wrong, give it to --not"
        return kind, f"{opening} {close}{fault}). {remedy}{self._narrowed()}; {EXPLAIN}."

    def _narrowed(self) -> str:
        flags = ["--angles"] * (self._settings.angles != "any") + ["--no-mirror"] * (not self._settings.mirror)
        return f", or leave out {' and '.join(flags)}" if flags else ""

    def _on_sizes(self, sizes: Sizes) -> Iterator[Note]:
        least, greatest = sizes
        counted, near = np.sum([attempt.at_limits for attempt in self._attempts], axis=0)
        searched, wider = f"{least:.2g} to {greatest:.2g}", f"--sizes {least / 2:.2g}-{greatest * 2:.2g}"
        # Whoever narrows the sizes expects matches at the limits.
        is_crowded = counted >= max(1, self._found / 4) and not self._settings.sizes
        too_small = any(attempt.too_small and attempt.sizes for attempt in self._attempts)
        if too_small and (is_crowded or not self._found):
            cause = f"Sizes below {least:.2g} were not searched: they would be under {SMALLEST_PX} pixels across."
            yield "too_small", f"{cause} If it is drawn that small, use a finer scan."
        if is_crowded or (near and not self._found):
            what = "matches" if is_crowded else "near misses"
            cause = f"Some {what} are at a limit of the sizes searched, {searched}, so more may lie beyond."
            yield "size_limit", f"{cause} Try {wider}."
        elif not self._found and not any(attempt.near_misses for attempt in self._attempts):
            yield "other_size", f"Sizes {searched} were searched. If it is drawn at another scale, try {wider}."

    def _on_ties(self) -> Iterator[Note]:
        for rival, count in Counter(name for attempt in self._attempts for name in attempt.ties).items():
            # What a look-alike takes is shown nowhere, so a few are worth a word.
            if count >= (max(2, self._found / 4) if rival else 2):
                cause = f"{count} places went to {rival_name(rival)} by a hair: the two examples are almost the same."
                yield "tied", f"{cause} Include what sets them apart in both boxes, or drop one."

    def _on_example(self, exemplar: Exemplar, which: str) -> Iterator[Note]:
        size_px = exemplar.template.size_px
        if size_px < SMALL_PX:
            cause = f"{which} is only {size_px:.0f} pixels across, too few to trust."
            yield "small_example", f"{cause} Check the matches; use a finer scan, or box a larger instance."
        elif _is_fragment(exemplar):
            cause = f"{which} is tiny and its lines run on outside the box, so it may be only a part of something."
            yield "small_example", f"{cause} Check the matches, or box the whole symbol."
        # A bare outline is often counted well, so it is blamed only when the search went badly.
        is_unsure = self._doubtful > max(2, self._found / 2)
        if exemplar.masks.traits["commonest_facing"] > ONE_WAY or (is_unsure and is_bare_outline(exemplar.template)):
            cause = f"{which} is so plain that letters and parts of other things look like it."
            yield "plain_example", f"{cause} Check the matches; box more of the symbol, or give wrong ones to --not."


def _is_fragment(exemplar: Exemplar) -> bool:
    """Size alone says little: whole symbols are drawn a millimetre across."""
    x0, y0, x1, y1 = map(round, exemplar.box)
    if not exemplar.is_occurrence or max(x1 - x0, y1 - y0) > TINY_INCHES * (exemplar.dpi or USUAL_DPI):
        return False
    pieces = cv2.connectedComponents((exemplar.template.source >= INKED).astype(np.uint8))[1]
    inside = pieces[y0:y1, x0:x1][pieces[y0:y1, x0:x1] > 0]
    return bool(np.isin(pieces, inside).sum() > (1 + RUNS_ON) * inside.size)


def name_pages(pages: Sequence[PageResult]) -> str:
    named = ", ".join(f"{page.file} page {page.page}" for page in pages[:PAGES_NAMED])
    return named + (f" and {len(pages) - PAGES_NAMED} more" if len(pages) > PAGES_NAMED else "")
