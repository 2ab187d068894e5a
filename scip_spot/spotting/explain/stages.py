"""The stages of one symbol's search on one page, retraced so that they can be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.host.protocols import Floats, Model, Pipeline
from scip_spot.records import Match, PageResult
from scip_spot.spotting.describe.levels import DescribedInk, Key, Level, blocks, surroundings
from scip_spot.spotting.explain.rejections import Rejection
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.prepare.targets import Target
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.propose.queries import Query, make_query
from scip_spot.spotting.propose.starts import starts_in


@dataclass(frozen=True, eq=False)
class Stages:
    """Points and windows are those of one `example`, counted from 1, at one `scale`: where most was found.

    `points` is (n, 2) interest points in page pixels, found at `level`, and `windows` their (n,) window scores.
    `example_points` is (m, 2), in pixels of the (height, width) `example_ink`.
    """

    symbol: str
    example: int
    scale: float
    level: int | None
    example_ink: Ink
    example_points: Floats
    points: Floats
    windows: Floats
    matches: Sequence[Match]
    rejections: Sequence[Rejection]


def retrace(
    page: Page, proposer: Proposer, result: PageResult, targets: Sequence[Target], rejections: Sequence[Rejection]
) -> Stages:
    """`targets` are one symbol's, and `result` is what the search found on the page."""
    name = targets[0].name
    matches = [match for match in result.matches if match.symbol == name and match.status == "match"]
    poses = sorted((match.example, match.scale) for match in matches) or [(r.example, r.scale) for r in rejections[:1]]
    example, scale = poses[len(poses) // 2] if poses else (1, targets[0].example_size)
    sizes = next(attempt.sizes for attempt in result.attempts if attempt.symbol == name)
    scale, target = float(np.clip(scale, *sizes)) if sizes else scale, targets[example - 1]
    template, pipeline, model = target.template, proposer.pipeline, proposer.model
    made = (
        make_query(target, scale / target.example_size, mirrored, pipeline, model)
        for mirrored in (False, True)[: 1 + target.settings.mirror]
    )
    queries = [query for query in made if query] if sizes else []
    level, own, scored = None, np.empty((0, 2), np.float32), np.empty((0, 3), np.float32)
    if queries:
        level = queries[0].level
        own = queries[0].frames[:, :2] * 2.0**level / queries[0].scale + np.floor_divide(template.ink.shape[::-1], 2)
        tiles = DescribedInk(target.separation.pyramid(page, target.magnified < 0), pipeline, model).level(level)
        scored = np.concatenate(
            [scored, *(_score_block(tiles, block, queries, pipeline, model) for block in blocks(tiles))]
        )
    points = (scored[:, :2] + 0.5) * 2.0 ** (level or 0)
    return Stages(name, example, scale, level, template.ink, own + 0.5, points, scored[:, 2], matches, rejections)


def _score_block(
    level: Level, block: Sequence[Key], queries: Sequence[Query], pipeline: Pipeline, model: Model
) -> NDArray[np.float32]:
    """Return (n, 3): x and y in the level's pixels, and the best window score, for each of the block's frames."""
    area, own, low, _ = surroundings(level, block)
    frames, scores = starts_in(area, own, pipeline, model).scores(queries)
    return np.column_stack([frames[:, :2] + low, scores]).astype(np.float32)
