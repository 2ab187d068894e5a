"""A boxed example and what it learnt on its page, kept so that the page is not needed again."""

import math
from dataclasses import fields, replace

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.records import Example, Origin
from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE
from scip_spot.spotting.observations import CELL_PX, TONE_STEP_PX, Observations, References
from scip_spot.spotting.prepare.exemplars import Exemplar, box_px, make_exemplar
from scip_spot.spotting.prepare.templates import Template, grid_shape

_SEEN = [field.name for field in fields(Observations)]
_MOST_MATCHES = 256  # well above what an example keeps


def origin_of(example: Example, page: Page, exemplar: Exemplar) -> Origin | None:
    """Only a box has one. One that is not to scale learns nothing, but is still known again on its page."""
    if example.box is None:
        return None
    corner = np.rint(np.subtract(exemplar.place, exemplar.template.centre)).tolist()
    # The nudge keeps a side that lies on half a pixel rounding the same way after the shift.
    sides = zip(box_px(example, page), corner * 2, strict=True)
    x0, y0, x1, y1 = (side + 1e-6 * (round(side) - side) - shift for side, shift in sides)
    learnt = {}
    if references := exemplar.references:
        learnt = {name: getattr(references.seen, name) for name in _SEEN}
        learnt |= {"sizes": references.sizes, "scores": references.scores, "template": exemplar.template.ink}
    return Origin(exemplar.template.source, (x0, y0, x1, y1), exemplar.dpi, exemplar.home, exemplar.place, learnt)


def exemplar_from(example: Example, origin: Origin, file: str) -> Exemplar:
    """The exemplar that was saved. What it learnt holds only if its template comes out the same."""
    page = Page(file, 1, origin.ink, (1, 1), origin.dpi)
    exemplar = replace(make_exemplar(replace(example, box=origin.box), page, origin.home), place=origin.place)
    if not _suits(origin, exemplar.template):
        return exemplar
    learnt = origin.learnt
    observations = Observations(*(learnt[name] for name in _SEEN))
    return replace(exemplar, references=References(observations, learnt["sizes"], learnt["scores"]))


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
