"""A project's variants, numbered alike on all its sheets as each search is saved.

Each sheet keeps which of its matches belong to each, and their look unless the drawing needs a password.
"""

import io
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from scip_spot.drawings.pictures import Pictures
from scip_spot.errors import DrawingError
from scip_spot.project.items import found
from scip_spot.records import Match, PageResult, Result, Variant
from scip_spot.spotting.decide.variants import MOST_COMPARED, SHAPE_PX, group

DRAWN_PX = 96

Key = tuple[int, int]  # a symbol's id, and the variant's number


class ProjectVariants:
    def __init__(self) -> None:
        self._unsaved: dict[str, bytes] = {}  # the looks from drawings with a password, by their row's items

    def save(
        self, database: sqlite3.Connection, sheet: int, ids: Mapping[str, int], page: PageResult, may_save: bool
    ) -> None:
        """Replace the sheet's variants. `ids` are those of the symbols, by the names that the page gives them."""
        members, rows = defaultdict(list), []
        for match in page.matches:
            members[match.symbol, match.variant].append(found(sheet, ids[match.symbol], match).id)
        for name in dict.fromkeys(variant.symbol for variant in page.variants):
            own = [variant for variant in page.variants if variant.symbol == name and members[name, variant.number]]
            for variant, number in zip(own, self._numbers(database, sheet, ids[name], name, own), strict=True):
                items, look = json.dumps(members[name, variant.number]), _pack(variant)
                rows.append([sheet, ids[name], number, items, look if may_save else None])
                if not may_save:
                    self._unsaved[items] = look
        database.execute("DELETE FROM variants WHERE sheet = ?", [sheet])
        database.executemany("INSERT INTO variants VALUES (?, ?, ?, ?, ?)", rows)

    def looks(self, database: sqlite3.Connection) -> dict[Key, bytes]:
        """The first look of each variant that has one at hand."""
        looks: dict[Key, bytes] = {}
        for row in _rows(database):
            if look := row["look"] or self._unsaved.get(row["items"]):
                looks.setdefault((row["symbol"], row["number"]), look)
        return looks

    def _numbers(
        self, database: sqlite3.Connection, sheet: int, symbol: int, name: str, new: Sequence[Variant]
    ) -> list[int]:
        """The sheet's own earlier variants are among the known, so that searching again keeps their numbers."""
        own = ((number, look) for (of, number), look in self.looks(database).items() if of == symbol)
        known = [_unpack(name, number, look) for number, look in islice(own, MOST_COMPARED)]
        groups = group([*known, *new])[1]
        numbers = dict(reversed(list(zip(groups, (each.number for each in known), strict=False))))
        query = "SELECT max(number) FROM variants WHERE symbol = ? AND sheet != ?"
        last = max([database.execute(query, [symbol, sheet]).fetchone()[0] or 0, *numbers.values()])
        for each in groups:
            if each not in numbers:
                last = numbers[each] = last + 1
        return [numbers[each] for each in groups[len(known) :]]


def variant_numbers(database: sqlite3.Connection) -> dict[str, int]:
    """By item, for those that were found as a variant."""
    return {item: row["number"] for row in _rows(database) for item in json.loads(row["items"])}


def with_variants(
    result: Result, ids: Mapping[str, int], looks: Mapping[Key, bytes], passwords: Sequence[str]
) -> Result:
    """The result with the variants that its matches name. One whose look is not at hand is drawn afresh."""
    first = dict(reversed([each for page in result.pages for each in _members(page)]))
    variants = {}
    with Pictures(passwords) as pictures:
        for name, number in sorted(first, key=lambda key: (ids[key[0]], key[1])):
            look, match = looks.get((ids[name], number)), first[name, number]
            variants[name, number] = _unpack(name, number, look) if look else _drawn(match, number, pictures)
    pages = (replace(page, variants=tuple(variants[key] for key in dict(_members(page)))) for page in result.pages)
    return replace(result, pages=tuple(pages), variants=tuple(variants.values()))


def _members(page: PageResult) -> list[tuple[tuple[str, int], Match]]:
    return [((match.symbol, match.variant), match) for match in (*page.matches, *page.excluded) if match.variant]


def _drawn(match: Match, number: int, pictures: Pictures) -> Variant:
    picture = np.full((1, 1, 3), 255, np.uint8)
    with suppress(DrawingError):  # The count is still worth giving.
        picture = pictures.upright(match.file, match.page, match.polygon, DRAWN_PX)
    return Variant(match.symbol, number, picture, np.zeros((SHAPE_PX, SHAPE_PX), bool), 0)


def _rows(database: sqlite3.Connection) -> Iterable[sqlite3.Row]:
    return database.execute("SELECT * FROM variants ORDER BY number, sheet")


def _pack(variant: Variant) -> bytes:
    packed = io.BytesIO()
    np.savez_compressed(packed, picture=variant.picture, shape=variant.shape, hue=variant.hue)
    return packed.getvalue()


def _unpack(symbol: str, number: int, look: bytes) -> Variant:
    with np.load(io.BytesIO(look)) as arrays:
        return Variant(symbol, number, arrays["picture"], arrays["shape"], int(arrays["hue"]))
