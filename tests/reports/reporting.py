"""Results made without a search, and written as `find` writes them."""

import numpy as np
import pymupdf

from scip_spot import Match, Output, PageResult, Result, SymbolResult
from scip_spot.drawings.inputs import Opener
from scip_spot.reports.outputs import plan_outputs

PICTURE = np.pad(np.full((30, 50), 255, np.uint8), 3)


def drawing(path, pages=2, **options):
    document = pymupdf.open()
    for _ in range(pages):
        document.new_page(width=300, height=200).draw_line((150, 100), (160, 190))
    document.set_metadata({"creator": "CAD"})
    document.save(path, **options)
    return path


def found(file, *places, symbols=("door", "valve"), pages=(1, 2)):
    """Each place is a symbol, a page, an x and perhaps a status."""

    def match(symbol, page, x, status="match"):
        triangle = ((x, 30.004), (x + 20.125, 30), (x, 70))
        return Match(str(file), page, symbol, status, 0.9, (x, 30, x + 20, 70), triangle, 0, 1, False, 1)

    matches = [match(*place) for place in places]
    return Result(
        tuple(SymbolResult(name, (0.5, 2), PICTURE) for name in symbols),
        tuple(PageResult(str(file), page, True, tuple(m for m in matches if m.page == page)) for page in pages),
    )


def plan(result, password=None, region=None, **output):
    files = list(dict.fromkeys(page.file for page in result.pages))
    opener = Opener(password, None, ())
    inputs = list(map(opener.for_marking, opener.probe_batch([(file, file) for file in files])[0]))
    return plan_outputs(
        Output(**output), files, {each: each.sheets for each in inputs}, list(result.counts()), region=region
    )


def write(result, password=None, region=None, notice=print, **output):
    outputs = plan(result, password, region, **output)
    with outputs.delivery:
        outputs.write(result)
    outputs.report(result, notice)
    return list(outputs.delivery.written.values())


def listed(path):
    """The page, subject and left edge of each polygon."""
    return sorted(
        (page.number + 1, mark.info["subject"], round(mark.vertices[0][0]))
        for page in pymupdf.open(path)
        for mark in page.annots([pymupdf.PDF_ANNOT_POLYGON])
    )
