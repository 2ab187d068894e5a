"""A layer for each symbol's marks. It remembers the symbol's colour for later runs."""

from collections.abc import Sequence
from itertools import chain, count

import pymupdf
from pymupdf import mupdf

from scip_spot.reports.colours import Colour, colour_of
from scip_spot.reports.pdf_objects import items, reference, text, text_at
from scip_spot.reports.wording import writable

_DOUBTFUL = "Doubtful matches"
# On our layers only: the colour's number from 1, or -1 on the layer of doubtful matches.
_KEY = "ScipSpot"


class Layers:
    """Our layers in one document. Those of an earlier run are used again, and other people's never."""

    def __init__(self, document: pymupdf.Document, symbols: Sequence[str], colours: Sequence[int | None] = ()) -> None:
        """`colours` are the symbols' own, as in `SymbolResult`."""
        self._document = document
        self._xrefs: dict[int, int] = {}
        earlier = {}
        for layer in items(reference(document, document.pdf_catalog()), "OCProperties/OCGs"):
            if number := mupdf.pdf_to_int(mupdf.pdf_dict_gets(layer, _KEY)):
                self._xrefs[number] = mupdf.pdf_to_num(layer)
                if number > 0:
                    earlier[text_at(layer, "Name")] = number
        self._numbers: dict[str, int] = {}
        taken = set(self._xrefs)
        own = dict(zip(symbols, colours, strict=False))
        for place, name in enumerate(symbols, 1):
            place = place if (colour := own.get(name)) is None else colour + 1
            number = earlier.get(writable(name)) or next(k for k in chain([place], count(1)) if k not in taken)
            self._numbers[name] = number
            taken.add(number)
        self.colours: dict[str, Colour] = {name: colour_of(number - 1) for name, number in self._numbers.items()}

    def of_symbol(self, name: str) -> int:
        """The object number of the symbol's layer, which is added if it is new."""
        return self._layer(self._numbers[name], name)

    def of_doubtful(self) -> int:
        """Likewise for the one layer of all doubtful matches."""
        return self._layer(-1, _DOUBTFUL)

    def _layer(self, number: int, name: str) -> int:
        if number not in self._xrefs:
            self._xrefs[number] = layer = self._document.add_ocg(_KEY)
            self._document.xref_set_key(layer, "Name", text(writable(name)))
            self._document.xref_set_key(layer, _KEY, str(number))
        return self._xrefs[number]
