"""Which sizes and poses to try on a page, and in what order."""

import math
from collections.abc import Sequence

import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Model, Pipeline
from scip_spot.settings import Settings
from scip_spot.spotting.candidates import Searcher
from scip_spot.spotting.fitting import ANGLE, COLUMNS, FIT, SCALE, Poses, X, Y
from scip_spot.spotting.queries import Query, make_query
from scip_spot.spotting.symbols import STEPS_AN_OCTAVE, TRUSTED_SIZES, UNTRUSTED_SIZES, Pattern, size_steps
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.verification import Evidence, join, verify

# The least rough fit worth verifying. Hidden symbols are looked for only at sizes that the page is known to use.
LENIENT, STRICT = 0.52, 0.7
ESTABLISHED = 0.8  # a fit this good shows that the page uses a size
SMALLEST_PX = 8
TINY_PX = 17  # a smaller example is searched on the page enlarged
SIZE_SLACK = 1.12
ANGLE_SLACK = math.radians(6)


class PageSearch:
    """Queries are made when first needed, and kept for later pages."""

    def __init__(self, pipeline: Pipeline, model: Model, settings: Settings) -> None:
        self._pipeline, self._model, self._settings = pipeline, model, settings
        self._queries: dict[tuple[object, ...], Query | None] = {}

    def trials(self, page: Page, home: int, patterns: Sequence[tuple[int, Pattern]]) -> list[Trial]:
        """Gather the candidates of each pattern, given with its symbol's number. `home` is the page's fingerprint."""
        searcher = Searcher(page.ink, self._pipeline, self._model)
        steps = [size_steps(*self._sizes(pattern, page)) for _, pattern in patterns]
        known = [{1.0} if pattern.is_trusted(page) else set() for _, pattern in patterns]
        first = [
            [
                (query, LENIENT if size in sure else STRICT)
                for size in sizes
                for query in self._queries_at(pattern, page, size)
            ]
            for (_, pattern), sizes, sure in zip(patterns, steps, known, strict=True)
        ]
        rough = searcher.poses(first)
        second = [
            [
                (query, LENIENT)
                for size in _established(poses, pattern, page)
                if size not in sure
                for query in self._queries_at(pattern, page, size)
            ]
            for (_, pattern), poses, sure in zip(patterns, rough, known, strict=True)
        ]
        rough = [np.concatenate(both) for both in zip(rough, searcher.poses(second), strict=True)]
        trials = []
        for (number, pattern), poses in zip(patterns, rough, strict=True):
            evidence = searcher.evidence(pattern.template, poses[self._allowed(poses, pattern, page)])
            evidence = evidence.take(self._allowed(evidence.poses, pattern, page))
            at_home = pattern.boxed and pattern.home == home
            if at_home:
                evidence = _with_example(evidence, pattern, searcher)
            is_example = at_home & (np.arange(len(evidence)) == 0)
            precedent = None if at_home else pattern.precedent
            scale, trusted = pattern.unit_scale(page), pattern.is_trusted(page)
            trials.append(
                Trial(number, pattern.template, pattern.zones, scale, trusted, evidence, is_example, precedent)
            )
        return trials

    def _sizes(self, pattern: Pattern, page: Page) -> tuple[float, float]:
        return self._settings.sizes or (TRUSTED_SIZES if pattern.is_trusted(page) else UNTRUSTED_SIZES)

    def _queries_at(self, pattern: Pattern, page: Page, size: float) -> list[Query]:
        template, scale = pattern.template, pattern.unit_scale(page)
        example_px = template.size_px * template.zoom * scale
        if not SMALLEST_PX <= example_px * size <= 2 * max(page.ink.shape):
            return []
        finest = -1 if example_px < TINY_PX else 0
        queries = []
        for mirrored in (False, True)[: 1 + self._settings.mirror]:
            key = (template, scale * size, mirrored, finest)
            if key not in self._queries:
                self._queries[key] = make_query(*key, self._pipeline, self._model)
            queries.append(self._queries[key])
        return [query for query in queries if query]

    def _allowed(self, poses: Poses, pattern: Pattern, page: Page) -> np.ndarray:
        least, greatest = self._sizes(pattern, page)
        sizes = poses[:, SCALE] / pattern.unit_scale(page)
        allowed = (sizes >= least / SIZE_SLACK) & (sizes <= greatest * SIZE_SLACK)
        if turns := {"right": 4, "upright": 1}.get(self._settings.angles):
            allowed &= np.cos(turns * poses[:, ANGLE]) >= math.cos(turns * ANGLE_SLACK)
        return allowed


def _established(poses: Poses, pattern: Pattern, page: Page) -> list[float]:
    """The size steps at which the pattern fits about as well as it does anywhere."""
    good = poses[poses[:, FIT] >= max(ESTABLISHED, poses[:, FIT].max(initial=0) - 0.06)]
    steps = np.unique(np.rint(np.log2(good[:, SCALE] / pattern.unit_scale(page)) * STEPS_AN_OCTAVE))
    return [2 ** (int(step) / STEPS_AN_OCTAVE) for step in steps]


def _with_example(evidence: Evidence, pattern: Pattern, searcher: Searcher) -> Evidence:
    """Put the boxed example first, in place of whatever was found there."""
    pose = np.zeros((1, COLUMNS))
    pose[0, [X, Y, SCALE]] = *pattern.place, 1 / pattern.template.zoom
    apart = np.linalg.norm(evidence.poses[:, [X, Y]] - pattern.place, axis=1)
    return join(
        [verify(searcher.pyramid, pattern.template, pose), evidence.take(apart > 0.08 * pattern.template.size_px)]
    )
