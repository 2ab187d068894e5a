"""Reading the lettering of a page's matches by OCR, a symbol at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from scip_spot.drawings.ocr import Window
from scip_spot.drawings.page import Page
from scip_spot.records import Box, Match, Text
from scip_spot.takeoff.lettering.likenesses import likeliest, usual_words
from scip_spot.takeoff.lettering.lines import gap, lines_in
from scip_spot.takeoff.lettering.surroundings import Look, Surroundings
from scip_spot.takeoff.lettering.words import SHAPES, Word, overlap, words_of
from scip_spot.takeoff.zones import corners

_DPI = 300
_LARGEST_PX = 700  # of a symbol, which bounds the work on each match
_SAMPLE = 4  # matches on which each look is tried
_LINE = 1.6  # the height of live text's box, in heights of its capitals
_STROKES = "IilJjOo01 "  # too plain to be believed for being repeated
_CASELESS = "COSUVWXZ"


class Read(NamedTuple):
    """A word by the `match` of that number. `box` and `height` are in page units."""

    match: int
    word: Word
    box: Box
    height: float
    angle: float
    gap: float
    symbol: Window


def read_round(page: Page, matches: Sequence[Match], wanted: Sequence[int]) -> list[Text]:
    """The texts in the ink in and round the `wanted` matches, each once, and none that is live text."""
    reader, by_symbol = _Reader(page, matches), defaultdict(list)
    for k in sorted(wanted, key=lambda k: (matches[k].status != "match", matches[k].box)):
        by_symbol[matches[k].symbol].append(k)
    reads = [read for own in by_symbol.values() for read in reader.symbol(own)]
    return [_text(read) for read in _once(reads)]


class _Reader:
    def __init__(self, page: Page, matches: Sequence[Match]) -> None:
        self._page, self._matches = page, matches
        self._counted = [match for match in matches if match.status == "match"]
        self._near = [shapely.STRtree([shapely.box(*each.box) for each in own]) for own in (self._counted, page.texts)]

    def symbol(self, own: Sequence[int]) -> list[Read]:
        """A few matches show how the symbol's lettering is best seen."""
        counted = [k for k in own if self._matches[k].status == "match"] or own
        sample = counted[:: math.ceil(len(counted) / _SAMPLE)]
        look, plain = self._best_look(sample)
        is_bubble = 2 * len({read.match for read in plain if overlap(read.word.line.window, read.symbol) > 0.9}) >= len(
            sample
        )
        # Where lettering is live and none shows in the ink, a quick look at the rest will do.
        is_thorough = bool(plain or not self._page.texts)
        reads = [read for k in own for read in self._read(k, look, is_thorough, is_bubble)]
        reads = _supported(_cased(reads), len(counted))
        return reads + list(self._overdrawn(own, reads, look))

    def _best_look(self, sample: Sequence[int]) -> tuple[Look, list[Read]]:
        """With what it plainly shows. The first look is the usual one, and another must be much better."""
        tried: list[tuple[float, Look, list[Read]]] = []
        for look in self._looks(self._matches[sample[0]]):
            plain = [read for k in sample for read in self._read(k, look, False, False) if _is_plain(read)]
            # The network reads letters on their side too, a little less surely.
            sure = [read for read in plain if read.word.sureness > 0.97 and _stands(read.word)]
            share = len({read.match for read in sure}) / len(sample)
            tried.append((share - (0.4 if tried else 0), look, plain))
            if share >= 0.5:
                break
        return max(tried, key=lambda each: each[0])[1:]

    def _overdrawn(self, own: Sequence[int], reads: Sequence[Read], look: Look) -> Iterator[Read]:
        """The words of the matches that lack any like those of the others."""
        near = [read for read in reads if read.gap < 2]
        usual = usual_words((read.word, read.symbol) for read in near)
        having = Counter(read.word.words for read in near)
        usual = [each for each in usual if having[each.word.words] >= 0.15 * len(own)]
        words = {each.word.words for each in usual}
        served = {read.match for read in near if read.word.words in words}
        clear = defaultdict(list)
        for read in reads:
            if read.word.sureness > 0.9 and (read.word.line.known_by == "free" or len(read.word.words) > 1):
                clear[read.match].append(read.box)
        for k in own if usual else ():
            if k not in served and (word := likeliest(seen := self._see(k, look), usual)):
                read = self._placed(k, word, seen, look)
                if not any(overlap(read.box, box) > 0.3 for box in clear[k]):
                    yield read._replace(word=word._replace(sureness=0.9))

    def _looks(self, match: Match) -> Iterator[Look]:
        page = self._page
        x0, y0, x1, y1 = page.to_pixels(match.box)
        size = max(x1 - x0, y1 - y0, 1)
        zoom = min(_DPI / page.dpi if page.dpi else 1, _LARGEST_PX / size)
        zoom = 1 if 0.8 < zoom < 1.25 else zoom
        yield Look(zoom)
        most = page.magnifier.most_zoom if page.magnifier else 1
        for finer in (2.5 * zoom, 6 * zoom):
            if finer <= 2.5 * most and finer * size < _LARGEST_PX:
                yield Look(finer)
        yield Look(zoom, floor=0.12)
        if not page.texts:  # A scan may lie any way up.
            yield from (Look(zoom, turns) for turns in (3, 1, 2))
        if size * zoom > 100:
            yield Look(zoom / 2)
        if zoom > 2.5:  # Many images claim the resolution of a screen.
            yield Look(1)

    def _read(self, k: int, look: Look, is_thorough: bool, is_bubble: bool) -> list[Read]:
        seen = self._see(k, look)
        return [self._placed(k, word, seen, look) for word in words_of(lines_in(seen, is_thorough, is_bubble))]

    def _see(self, k: int, look: Look) -> Surroundings:
        seen = Surroundings(self._page, self._matches[k], look)
        others, live = (tree.query(shapely.box(*seen.extent)) for tree in self._near)
        seen.clear([self._counted[j].polygon for j in others], [corners(self._page.texts[j].box) for j in live])
        return seen

    def _placed(self, k: int, word: Word, seen: Surroundings, look: Look) -> Read:
        line, per_unit = word.line, look.zoom * self._page.px_per_unit[1]
        place = seen.to_page(line.window), line.height / per_unit, line.angle + 90 * look.turns
        return Read(k, word, *place, gap(line.window, seen.box) / line.height, seen.box)


def _is_plain(read: Read) -> bool:
    """Whether it is lettering beyond doubt, close by, and upright in its look."""
    return read.gap < 2 and read.word.sureness > 0.9 and not (read.word.needs_support or read.word.line.angle)


def _stands(word: Word) -> bool:
    """Letters are higher than they are wide."""
    return word.line.ink.shape[1] <= len(word.words) * len(word.line.ink)


def _cased(reads: Sequence[Read]) -> list[Read]:
    """A lone c or s differs from its capital only in height, which the other lettering gives."""
    tall = [read for read in reads if _is_plain(read) and any(c.isupper() or c.isdigit() for c in read.word.words)]
    tall = [read for read in tall if read.word.words not in _CASELESS and read.word.line.known_by == "free"]
    if not tall:
        return list(reads)
    capital = float(np.percentile([read.height for read in tall], 30))  # Room names are larger.
    cased = []
    for read in reads:
        words = read.word.words
        if len(words) == 1 and words.upper() in _CASELESS:
            words = words.lower() if read.height < 0.87 * capital else words.upper()
        height = capital if words.islower() and 0.6 * capital < read.height < capital else read.height
        cased.append(read._replace(word=read.word._replace(words=words), height=height))
    return cased


def _supported(reads: Sequence[Read], counted: int) -> list[Read]:
    """A doubtful word is kept if it is clear and as high as the other lettering, or if other matches have it too."""

    def kind(read: Read) -> tuple[str, int]:
        return read.word.words, round(math.log(read.height, 1.1))

    good = [read for read in reads if read.word.sureness > 0.8 and read.gap < 2.5]
    votes = Counter(kind(read) for read in good if read.word.line.known_by == "free")
    weak = Counter(kind(read) for read in good if read.gap > 0)
    heights = Counter(kind(read)[1] for read in reads if _is_plain(read))

    def is_kept(read: Read) -> bool:
        (words, step), word = kind(read), read.word
        is_clear = word.line.known_by == "free" and word.sureness > 0.9 and words not in "IlOo"
        is_clear |= word.line.known_by == "cut" and word.sureness > 0.98 and words.isupper() and words not in SHAPES
        is_in_size = 2 * sum(heights[each] for each in range(step - 1, step + 2)) > heights.total()
        if not word.needs_support or (is_clear and is_in_size):
            return True
        clear, any_way = (sum(own[words, each] for each in range(step - 2, step + 3)) for own in (votes, weak))
        return bool(words.strip(_STROKES)) and (clear >= min(2, counted) or any_way >= max(3, 0.5 * counted))

    return list(filter(is_kept, reads))


def _once(reads: Sequence[Read]) -> list[Read]:
    """Neighbours read the same lettering. The longest sure reading of it is kept."""

    def worth(read: Read) -> float:
        may_bridge = read.word.line.known_by == "network" and " " in read.word.words
        return read.word.sureness * (0.9 if may_bridge else len(read.word.words) ** 0.3)

    ranked = sorted(reads, key=worth, reverse=True)
    boxes = [shapely.box(*read.box) for read in ranked]
    dropped: set[int] = set()
    for a, b in sorted(shapely.STRtree(boxes).query(boxes).T.tolist()) if boxes else ():
        if a < b and a not in dropped and overlap(ranked[a].box, ranked[b].box) > 0.3:
            dropped.add(b)
    return [read for k, read in enumerate(ranked) if k not in dropped]


def _text(read: Read) -> Text:
    """With a box as roomy as that of live text, since reach is measured in its height."""
    (x0, y0, x1, y1), turn = read.box, math.radians(read.angle)
    along = round(math.cos(turn), 6) + 0.0, round(math.sin(turn), 6) + 0.0
    if along[1] == 0:
        y0, y1 = ((y0 + y1 + side * _LINE * read.height) / 2 for side in (-1, 1))
    elif along[0] == 0:
        x0, x1 = ((x0 + x1 + side * _LINE * read.height) / 2 for side in (-1, 1))
    return Text(read.word.words, (x0, y0, x1, y1), along)
