"""A boxed example and what it learnt on its page, kept so that the page is not needed again."""

import math
from dataclasses import fields, replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import Example, Origin
from scip_spot.spotting.fitting import COLUMNS, SCALE
from scip_spot.spotting.inspection import TONE_STEP_PX
from scip_spot.spotting.symbols import Pattern, box_px, make_pattern
from scip_spot.spotting.templates import CELL_PX, Template
from scip_spot.spotting.trials import Precedent
from scip_spot.spotting.verification import Evidence, grid_shape

_SEEN = [field.name for field in fields(Evidence)]
_MOST_MATCHES = 256  # well above what an example keeps


def origin_of(example: Example, page: Page, pattern: Pattern) -> Origin | None:
    """Only a box has one. A legend's picture learns nothing, but is still known again on its page."""
    if example.box is None:
        return None
    corner = np.rint(np.subtract(pattern.place, pattern.template.centre)).tolist()
    # The nudge keeps a side that lies on half a pixel rounding the same way after the shift.
    sides = zip(box_px(example, page), corner * 2, strict=True)
    x0, y0, x1, y1 = (side + 1e-6 * (round(side) - side) - shift for side, shift in sides)
    learnt = {}
    if precedent := pattern.precedent:
        learnt = {name: getattr(precedent.evidence, name) for name in _SEEN}
        learnt |= {"sizes": precedent.sizes, "scores": precedent.scores, "template": pattern.template.ink}
    return Origin(pattern.template.source, (x0, y0, x1, y1), pattern.dpi, pattern.home, pattern.place, learnt)


def pattern_from(example: Example, origin: Origin, file: str) -> Pattern:
    """The pattern that was saved. What it learnt holds only if its template comes out the same."""
    page = Page(file, 1, origin.ink, (1, 1), origin.dpi)
    pattern = replace(make_pattern(replace(example, box=origin.box), page, origin.home), place=origin.place)
    if not _suits(origin, pattern.template):
        return pattern
    learnt = origin.learnt
    evidence = Evidence(*(learnt[name] for name in _SEEN))
    return replace(pattern, precedent=Precedent(evidence, learnt["sizes"], learnt["scores"]))


def _suits(origin: Origin, template: Template) -> bool:
    """Whether what was learnt is what a search for this template gives. The kernels check no bounds."""
    learnt = origin.learnt
    if not (
        learnt.keys() >= {*_SEEN, "sizes", "scores", "template"} and np.array_equal(learnt["template"], template.ink)
    ):
        return False
    count, (cells, samples) = (
        learnt["scores"].size,
        (math.prod(grid_shape(template, s)) for s in (CELL_PX, TONE_STEP_PX)),
    )
    seen = {
        "offsets": (len(template.contour),),
        "overruns": (len(template.overruns),),
        "extras": (3, cells),
        "tones": (samples,),
    }
    numbers = {"poses": (count, COLUMNS), "sizes": (count,), "scores": (count,)}
    return bool(
        count <= _MOST_MATCHES
        and all(
            learnt[name].dtype == np.uint8 and learnt[name].shape == (count, *shape) for name, shape in seen.items()
        )
        and all(
            learnt[name].dtype in (np.float32, np.float64) and learnt[name].shape == shape
            for name, shape in numbers.items()
        )
        and all(np.isfinite(learnt[name]).all() for name in numbers)
        and (learnt["poses"][:, SCALE] > 0).all()
        and (learnt["sizes"] > 0).all()
        and ((learnt["scores"] >= 0) & (learnt["scores"] <= 1)).all()
    )
