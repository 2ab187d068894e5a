"""A boxed example and what it learnt on its page, kept so that the page is not needed again."""

import math
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.records import Example, Origin
from scip_spot.spotting.geometry.fitting import COLUMNS, SCALE
from scip_spot.spotting.geometry.separations import Separation
from scip_spot.spotting.observations import CELL_PX, TONE_STEP_PX, Observations, References
from scip_spot.spotting.prepare.exemplars import Exemplar, make_exemplar
from scip_spot.spotting.prepare.paths import Paths
from scip_spot.spotting.prepare.templates import Template, grid_shape

_SEEN = [field.name for field in fields(Observations)]
_MOST_MATCHES = 256  # well above what an example keeps


def origin_of(example: Example, exemplar: Exemplar) -> Origin | None:
    """Only a box has one. One that is not to scale learns nothing, but is still known again on its page."""
    if example.box is None:
        return None
    close_up, own = exemplar.close_up, exemplar.separation
    pen = np.array([own.hue, own.floor, own.ceiling, own.widened, close_up.hue, exemplar.fineness])
    learnt = {"template": exemplar.template.ink, "pen": pen, "whole": close_up.whole, "words": np.array(close_up.words)}
    if paths := exemplar.paths:
        learnt |= {"lines": paths.lines, "style": np.array(paths.style), "drawn": np.r_[paths.drawn, paths.covered]}
    if references := exemplar.references:
        learnt |= {name: getattr(references.seen, name) for name in _SEEN}
        learnt |= {"sizes": references.sizes, "scores": references.scores}
    return Origin(exemplar.template.source, exemplar.box, exemplar.dpi, exemplar.home, exemplar.place, learnt)


def exemplar_from(example: Example, origin: Origin, file: str) -> Exemplar:
    """The exemplar that was saved. What it learnt holds only if its template comes out the same."""
    page, learnt = Page(file, 1, origin.ink, (1, 1), origin.dpi), origin.learnt
    is_whole = _has_pen(learnt)
    hue, floor, ceiling, widened, own_hue, fineness = learnt["pen"].tolist() if is_whole else (0, 0, 0, 1, 0, 1)
    exemplar = make_exemplar(
        replace(example, box=origin.box), page, origin.home, Separation(hue, floor, ceiling, bool(widened))
    )
    exemplar = replace(exemplar, place=origin.place, fineness=fineness)
    if not np.array_equal(learnt.get("template", ()), exemplar.template.ink):
        return exemplar
    if is_whole:
        exemplar = replace(
            exemplar,
            close_up=exemplar.close_up._replace(whole=learnt["whole"], hue=own_hue, words=str(learnt["words"])),
        )
    exemplar = replace(exemplar, paths=_paths(learnt))
    if not _suits(origin, exemplar.template):
        return exemplar
    seen = Observations(*(learnt[name] for name in _SEEN))
    return replace(exemplar, references=References(seen, learnt["sizes"], learnt["scores"]))


def _has_pen(learnt: dict[str, NDArray[Any]]) -> bool:
    if not learnt.keys() >= {"pen", "whole", "words", "template"}:
        return False
    pen, whole = learnt["pen"], learnt["whole"]
    is_pen = pen.shape == (6,) and pen.dtype.kind == "i" and 0 <= pen.min() <= pen.max() <= 255 and pen[-1] > 0
    return is_pen and (whole.dtype, whole.shape) == (np.uint8, learnt["template"].shape)


def _paths(learnt: dict[str, NDArray[Any]]) -> Paths | None:
    if not learnt.keys() >= {"lines", "style", "drawn"}:
        return None
    lines, style, drawn = learnt["lines"], learnt["style"], learnt["drawn"]
    forms = [(np.uint16, (2, *learnt["template"].shape)), (np.intp, ()), (np.float32, (3,))]
    if [(each.dtype, each.shape) for each in (lines, style, drawn)] != forms or not (lines[1].any() and min(drawn) > 0):
        return None
    return Paths(lines, int(style), drawn[:2], float(drawn[2]))


def _suits(origin: Origin, template: Template) -> bool:
    """Whether what was learnt is what a search for this template gives. The kernels check no bounds."""
    learnt = origin.learnt
    if not learnt.keys() >= {*_SEEN, "sizes", "scores"}:
        return False
    count = learnt["scores"].size
    cells, samples = (math.prod(grid_shape(template, s)) for s in (CELL_PX, TONE_STEP_PX))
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
