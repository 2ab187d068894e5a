"""Retrieval of isolated symbols: the paper's vector model, then, unless its preset is chosen, verification."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from scip_spot.drawings.page import Page
from scip_spot.errors import UsageError
from scip_spot.host.protocols import Floats, Pipeline, View
from scip_spot.ranking.likeness import Figure, likeness, make_figure
from scip_spot.records import Ranked, Ranking
from scip_spot.settings import Settings
from scip_spot.spotting.describe.windows import isolated_window
from scip_spot.spotting.geometry.contours import Ink, trace

LARGEST_PX = 1024
MOST_VERIFIED = 300  # images a query, taken in the vector model's order
VECTOR_SHARE = 0.03  # of a verified score; it only breaks ties


def rank_pages(
    queries: Sequence[Page], collection: Iterable[Page], pipeline: Pipeline, settings: Settings, top: int
) -> tuple[Ranking, ...]:
    verified = settings.preset != "paper"
    asked = [_vectors(_reduced(page.ink), pipeline, True) for page in queries]
    for page, vectors in zip(queries, asked, strict=True):
        if not len(vectors):
            raise UsageError(f"The query {page.file} is blank or has no interest points; give a picture of one symbol.")
    files, documents = [], []
    figures: list[Figure | None] = []
    for page in collection:
        ink = _reduced(page.ink)
        files.append(page.file)
        documents.append(_vectors(ink, pipeline, False))
        figures.append(make_figure(ink) if verified else None)
    if not any(map(len, documents)):
        raise UsageError("Every image of the collection is blank; give a folder of pictures of symbols.")
    scores = _similarity(asked, documents, pipeline)
    rankings = []
    for page, row in zip(queries, scores, strict=True):
        if verified and (query := make_figure(_reduced(page.ink))):
            shortlist = np.argsort(-row, kind="stable")[: max(top, MOST_VERIFIED)]
            row *= VECTOR_SHARE
            for k in shortlist:
                if figure := figures[k]:
                    row[k] += (1 - VECTOR_SHARE) * likeness(query, figure, settings.mirror)
        best = np.argsort(-row, kind="stable")[:top]
        rankings.append(Ranking(page.file, tuple(Ranked(files[k], round(float(row[k]), 4)) for k in best)))
    return tuple(rankings)


def _reduced(ink: Ink) -> Ink:
    """The symbol with a margin of paper, and no larger than the detector handles quickly."""
    x, y, width, height = cv2.boundingRect(ink)
    ink = np.pad(ink[y : y + height, x : x + width], max(width, height) // 4 + 8)
    factor = LARGEST_PX / max(ink.shape)
    return np.asarray(cv2.resize(ink, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)) if factor < 1 else ink


def _vectors(ink: Ink, pipeline: Pipeline, is_query: bool) -> Floats:
    view = View(ink, trace(ink), None)
    frames = isolated_window(ink, is_query) if pipeline.by_windows else pipeline.detector.detect(view)
    return pipeline.descriptor.describe(view, frames)


def _similarity(asked: Sequence[Floats], documents: Sequence[Floats], pipeline: Pipeline) -> Floats:
    """Return (queries, documents) scores. A whole window scores by the best of its angles."""
    index = pipeline.index
    model = index.fit(documents) if pipeline.learns else {}
    if not pipeline.by_windows:
        return np.array(index.similarity(model, asked, documents), float)
    return np.array([index.similarity(model, list(turned[:, None]), documents).max(axis=0) for turned in asked], float)
