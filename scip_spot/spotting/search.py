"""Which sizes and poses to try on a page, and in what order."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats, Model, Pipeline
from scip_spot.settings import Settings
from scip_spot.spotting.candidates import Searcher
from scip_spot.spotting.fitting import ANGLE, COLUMNS, FIT, MIRRORED, SCALE, Poses, X, Y
from scip_spot.spotting.levels import Level
from scip_spot.spotting.proposals import LENIENT
from scip_spot.spotting.queries import Query, make_query
from scip_spot.spotting.sliding import slide
from scip_spot.spotting.symbols import STEPS_AN_OCTAVE, Pattern, size_steps
from scip_spot.spotting.templates import Template
from scip_spot.spotting.thinning import thin_out
from scip_spot.spotting.threads import spread
from scip_spot.spotting.trials import Trial
from scip_spot.spotting.verification import Evidence, join, verify

STRICT = (0.55, 0.76)  # the range of the least rough fit at sizes not known to be used
UNKNOWN_SIZE_FIT = 0.62
SIZE_SLACK = 1.12
ANGLE_SLACK = math.radians(6)


Hope = Callable[[Trial], Floats]


class PageSearch:
    """Queries are made when first needed, and kept for later pages."""

    def __init__(self, pipeline: Pipeline, model: Model, settings: Settings, hope: Hope | None = None) -> None:
        """`hope` gives a first score to a trial's candidates, by which they are sifted when there are very many."""
        self._hope = hope
        self._pipeline, self._model, self._settings = pipeline, model, settings
        self._queries: dict[tuple[object, ...], Query | None] = {}

    def trials(
        self, page: Page, home: int, patterns: Sequence[tuple[int, Pattern]], levels: Mapping[int, Level] | None = None
    ) -> list[Trial]:
        """Gather the candidates of each pattern, given with its symbol's number. `home` is the page's fingerprint."""
        searcher = Searcher(page.ink, self._pipeline, self._model, levels)
        rough = self._rough_poses(searcher, page, home, [pattern for _, pattern in patterns])
        return [
            self._trial(searcher, page, home, number, pattern, poses)
            for (number, pattern), poses in zip(patterns, rough, strict=True)
        ]

    def _trial(self, searcher: Searcher, page: Page, home: int, number: int, pattern: Pattern, poses: Poses) -> Trial:
        at_home = pattern.boxed and pattern.home == home

        def trial(evidence: Evidence, has_example: bool) -> Trial:
            is_example = has_example & (np.arange(len(evidence)) == 0)
            scale, trusted = pattern.unit_scale(page), pattern.is_trusted(page)
            precedent = None if at_home else pattern.precedent
            return Trial(
                number,
                pattern.template,
                pattern.masks,
                scale,
                trusted,
                evidence,
                is_example,
                precedent,
                in_legend=pattern.in_legend,
            )

        def hope(evidence: Evidence) -> Floats:
            return self._hope(trial(evidence, False)) if self._hope else np.ones(len(evidence), np.float32)

        poses = poses if self._settings.mirror else _unmirrored(poses, pattern.template)
        evidence = searcher.evidence(pattern.template, poses[self._allowed(poses, pattern, page)], hope)
        if self._hope and pattern.in_legend:
            evidence = slide(searcher.pyramid, pattern.template, evidence, hope)
        evidence = evidence.take(self._allowed(evidence.poses, pattern, page))
        return trial(_with_example(evidence, pattern, searcher) if at_home else evidence, at_home)

    def _rough_poses(self, searcher: Searcher, page: Page, home: int, patterns: list[Pattern]) -> list[Poses]:
        """Search the example's own size leniently, the others strictly, then leniently those that the page uses."""
        steps = [size_steps(*pattern.sizes(page, self._settings.sizes)) for pattern in patterns]
        own = [{1.0} & set(sizes) if p.is_trusted(page) else set() for p, sizes in zip(patterns, steps, strict=True)]

        pictures = [pattern for pattern in patterns if pattern.in_legend and pattern.home == home]

        def queries(wanted: tuple[Pattern, set[float], float]) -> list[tuple[Query, float]]:
            pattern, sizes, least = wanted
            made = (self._queries_at(pattern, page, size, least == LENIENT) for size in sorted(sizes))
            return [(query, least) for hands in made for query in hands]

        def search(sizes: Iterable[set[float]], least_fits: Iterable[float]) -> list[Poses]:
            found = searcher.poses(spread(queries, zip(patterns, sizes, least_fits, strict=True)))
            return [_off_pictures(poses, pictures) for poses in found]

        lenient = [LENIENT] * len(patterns)
        first = search(own, lenient)
        bars = [
            _bars(poses, p.template) if sizes else None for p, poses, sizes in zip(patterns, first, own, strict=True)
        ]
        others = (set(sizes) - done for sizes, done in zip(steps, own, strict=True))
        second = search(others, [bar[0] if bar else UNKNOWN_SIZE_FIT for bar in bars])
        used = [
            _used_sizes(poses, p.unit_scale(page), bar[1] if bar else poses[:, FIT].max(initial=0) - 0.08)
            for p, poses, bar in zip(patterns, second, bars, strict=True)
        ]
        third = search((sizes - done for sizes, done in zip(used, own, strict=True)), lenient)
        return [np.concatenate(poses) for poses in zip(first, second, third, strict=True)]

    def _queries_at(self, pattern: Pattern, page: Page, size: float, thorough: bool) -> list[Query]:
        if not pattern.is_searchable(page, size):
            return []
        template, scale, finest = pattern.template, pattern.unit_scale(page), pattern.finest_level(page)
        queries = []
        # A slim symbol has few points to start from, so even if it is symmetric it needs the chances of both hands.
        for mirrored in (False, True)[: 1 if template.is_own_mirror and (thorough or template.slimness < 1) else 2]:
            key = (template, scale * size, mirrored, thorough, finest)
            if key not in self._queries:
                self._queries[key] = make_query(*key[:3], finest, self._pipeline, self._model, thorough)
            queries.append(self._queries[key])
        return [query for query in queries if query]

    def _allowed(self, poses: Poses, pattern: Pattern, page: Page) -> NDArray[np.bool_]:
        least, greatest = pattern.sizes(page, self._settings.sizes)
        sizes = poses[:, SCALE] / pattern.unit_scale(page)
        allowed = (sizes >= least / SIZE_SLACK) & (sizes <= greatest * SIZE_SLACK)
        if turns := {"right": 4, "upright": pattern.template.turns}.get(self._settings.angles):
            allowed &= np.cos(turns * poses[:, ANGLE]) >= math.cos(turns * ANGLE_SLACK)
        return allowed


def _off_pictures(poses: Poses, pictures: Sequence[Pattern]) -> Poses:
    """Drop the poses on a legend's pictures. They fit perfectly, and would set the size and the standard for all."""
    for picture in pictures:
        half = np.divide(picture.template.half, picture.template.zoom)
        poses = poses[(np.abs(poses[:, [X, Y]] - picture.place) > half).any(axis=1)]
    return poses


def _unmirrored(poses: Poses, template: Template) -> Poses:
    """Drop the mirrored poses, and others on a clear mirror image, which could pass for a damaged symbol."""
    plain, mirrored = poses[poses[:, MIRRORED] == 0], poses[(poses[:, MIRRORED] == 1) & (poses[:, FIT] > 0.85)]
    places, reach = shapely.points(plain[:, [X, Y]]), 0.5 * template.size_px * template.zoom * plain[:, SCALE]
    own, other = shapely.STRtree(shapely.points(mirrored[:, [X, Y]])).query(places, "dwithin", reach)
    return np.delete(plain, own[mirrored[other, FIT] > plain[own, FIT] + 0.08], axis=0)


def _bars(poses: Poses, template: Template) -> tuple[float, float]:
    """From the poses at the example's size: the least rough fit to keep at other sizes, and one that proves a size.

    Both are low for a dirty example, whose true matches fit badly, and for an unusual one, which chance seldom fits.
    """
    fits = poses[thin_out(poses, template.size_px * template.zoom, template.turns, 1, 0.0), FIT]
    usual, by_chance = (fits[rank] if len(fits) > rank else LENIENT for rank in (7, 120))
    return float(np.clip(min(usual - 0.18, by_chance + 0.05), *STRICT)), min(usual - 0.04, by_chance + 0.18)


def _used_sizes(poses: Poses, unit_scale: float, proof: float) -> set[float]:
    good = poses[poses[:, FIT] >= max(0.66, proof)]
    steps = np.unique(np.rint(np.log2(good[:, SCALE] / unit_scale) * STEPS_AN_OCTAVE))
    return {2 ** (int(step) / STEPS_AN_OCTAVE) for step in steps}


def _with_example(evidence: Evidence, pattern: Pattern, searcher: Searcher) -> Evidence:
    """Put the boxed example first, in place of whatever was found there."""
    pose = np.zeros((1, COLUMNS))
    pose[0, [X, Y, SCALE]] = *pattern.place, 1 / pattern.template.zoom
    apart = np.linalg.norm(evidence.poses[:, [X, Y]] - pattern.place, axis=1)
    return join(
        [verify(searcher.pyramid, pattern.template, pose), evidence.take(apart > 0.08 * pattern.template.size_px)]
    )
