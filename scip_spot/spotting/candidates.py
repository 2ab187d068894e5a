"""Run the search stages over one page's levels and blocks of tiles."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from scip_spot.host.protocols import Floats, Model, Pipeline
from scip_spot.spotting.contours import Ink
from scip_spot.spotting.fitting import ANGLE, COLUMNS, FIT, MIRRORED, Poses
from scip_spot.spotting.levels import Key, Level, blocks, describe_tile, tile_keys
from scip_spot.spotting.proposals import propose
from scip_spot.spotting.pyramid import Pyramid
from scip_spot.spotting.queries import Query
from scip_spot.spotting.templates import Template
from scip_spot.spotting.thinning import thin_out
from scip_spot.spotting.threads import spread
from scip_spot.spotting.verdict import HOPELESS
from scip_spot.spotting.verification import Evidence, join, verify

BATCH = 96
ROUND = 20 * BATCH
PROMISING = 0.3  # a first score
PATIENCE = 2  # times the rank of the last promising pose


class Searcher:
    """One page's ink. Each level is described when a query first needs it, unless `levels` has it, and kept."""

    def __init__(self, ink: Ink, pipeline: Pipeline, model: Model, levels: Mapping[int, Level] | None = None) -> None:
        self.pyramid = Pyramid(ink)
        self._pipeline, self._model, self._stored = pipeline, model, levels or {}
        self._levels: dict[int, Level] = {}

    def level(self, number: int) -> Level:
        if number not in self._levels and number in self._stored:
            self._levels[number] = self._stored[number]
        elif number not in self._levels:
            keys = list(tile_keys(self.pyramid, number))
            tiles = spread(lambda key: describe_tile(self.pyramid, number, key, self._pipeline, self._model), keys)
            self._levels[number] = {key: tile for key, tile in zip(keys, tiles, strict=True) if tile}
        return self._levels[number]

    def poses(self, groups: Sequence[Sequence[tuple[Query, float]]]) -> list[Poses]:
        """For each group of queries, each with its least fit, return all (n, COLUMNS) rough poses."""
        by_level: dict[int, list[tuple[int, tuple[Query, float]]]] = {}
        for group, queries in enumerate(groups):
            for item in queries:
                by_level.setdefault(item[0].level, []).append((group, item))
        tasks = [(number, block) for number in sorted(by_level) for block in blocks(self.level(number))]

        def run(task: tuple[int, list[Key]]) -> list[Poses]:
            number, block = task
            queries = [item for _, item in by_level[number]]
            return propose(self._levels[number], block, queries, self._pipeline, self._model)

        found: list[list[Poses]] = [[np.empty((0, COLUMNS))] for _ in groups]
        for (number, _), results in zip(tasks, spread(run, tasks), strict=True):
            for (group, _), poses in zip(by_level[number], results, strict=True):
                found[group].append(poses)
        return [np.concatenate(parts) for parts in found]

    def evidence(self, template: Template, poses: Poses, hope: Callable[[Evidence], Floats]) -> Evidence:
        """Verify the rough poses, best first, and keep the best at each place and size.

        A plain symbol nearly fits every wall. So beyond the best few thousand, only what has some `hope` is kept, and
        the work ends when the poses have been hopeless or weak for as long again as it took to find the last good one.
        """
        poses = poses[_best(poses, template, most=3, slack=0.07)]

        def seen(start: int) -> Evidence:
            return verify(self.pyramid, template, poses[start : start + BATCH])

        def sifted(start: int) -> tuple[Evidence, bool]:
            evidence = seen(start)
            scores = hope(evidence)
            return evidence.take(scores > HOPELESS), bool((scores > PROMISING).any())

        parts = spread(seen, range(0, min(ROUND, max(1, len(poses))), BATCH))
        done = promised = ROUND
        while done < min(len(poses), PATIENCE * promised):
            starts = range(done, min(len(poses), done + ROUND), BATCH)
            for start, (evidence, promising) in zip(starts, spread(sifted, starts), strict=True):
                parts.append(evidence)
                promised = start + BATCH if promising else promised
            done += ROUND
        return distinct(join(parts), template)


def distinct(evidence: Evidence, template: Template) -> Evidence:
    return evidence.take(_best(evidence.poses, template, most=1, slack=0.08))


def _best(poses: Poses, template: Template, most: int, slack: float) -> Any:
    # A symmetric symbol fits several ways; a slight favour makes the plainest of them the one reported.
    favoured = poses.copy()
    favoured[:, FIT] += 0.004 * (np.cos(4 * poses[:, ANGLE]) + 0.5 * np.cos(poses[:, ANGLE]) - 1.2 * poses[:, MIRRORED])
    return thin_out(favoured, template.size_px * template.zoom, template.turns, most, slack)
