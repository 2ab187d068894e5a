"""The pages' results put together, with the sizes that were searched and any advice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from scip_spot.records import NAMELESS, PageResult, Result, SymbolResult
from scip_spot.settings import Settings
from scip_spot.spotting.decide.variants import merge_variants
from scip_spot.spotting.explain.advice import advise
from scip_spot.spotting.explain.attempts import widest
from scip_spot.spotting.prepare.exemplars import Symbol
from scip_spot.spotting.prepare.templates import Template


def summarise(symbols: Sequence[Symbol], pages: Sequence[PageResult], settings: Settings) -> Result:
    named = [symbol for symbol in symbols if symbol.name != NAMELESS]
    described = tuple(
        SymbolResult(
            symbol.name, widest(page.attempts[k].sizes for page in pages), _picture(symbol.exemplars[0].template)
        )
        for k, symbol in enumerate(named)
    )
    pages, variants = merge_variants(pages)
    return Result(described, pages, advise(named, pages, settings), variants=variants)


def _picture(template: Template) -> NDArray[np.uint8]:
    (x, y), (across, down) = template.centre, np.divide(template.half, template.zoom) + 1
    return np.invert(
        template.source[max(0, round(y - down)) : round(y + down), max(0, round(x - across)) : round(x + across)]
    )
