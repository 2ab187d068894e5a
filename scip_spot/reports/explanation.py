"""Pictures of the stages of one page's search, and the same in JSON."""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.drawings.page import Page
from scip_spot.reports.delivery import Delivery
from scip_spot.reports.explanation_files import ExplanationFiles
from scip_spot.reports.figures import Panel, Rgb, close_up, figure, whole
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.json import FORMAT, write_json
from scip_spot.spotting.explain.rejections import Rejection
from scip_spot.spotting.explain.stages import Stages
from scip_spot.spotting.geometry.pyramid import Pyramid
from scip_spot.spotting.propose.poses import MIN_WINDOW_SCORE

POINT: Rgb = (0, 90, 230)
COUNTED: Rgb = (20, 150, 60)
DOUBTFUL: Rgb = (240, 130, 0)
REJECTED: Rgb = (220, 20, 60)
MISSING: Rgb = (200, 0, 220)
MOST_REJECTIONS = 39  # with the example, four rows under a large sheet
SAMPLES = 3


def write_explanation(page: Page, stages: Iterable[Stages], files: ExplanationFiles, delivery: Delivery) -> None:
    """Write three pictures for each symbol, and one JSON file."""
    ink, symbols = Pyramid(page.ink), []
    for each in stages:
        pictures, paths = _Pictures(page, ink, each), files.pictures[each.symbol]
        for stage, draw in {
            "points": pictures.points,
            "windows": pictures.windows,
            "rejected": pictures.rejected,
        }.items():
            delivery.attempt(paths[stage], partial(Path.write_bytes, data=sealed(draw())))
        symbols.append(_summary(page, each, paths))
    document = {"format": FORMAT, "file": page.file, "page": page.number, "symbols": symbols}
    delivery.attempt(files.json, partial(write_json, document))


class _Pictures:
    """One symbol's three figures, each as a PNG."""

    def __init__(self, page: Page, ink: Pyramid, stages: Stages) -> None:
        self._ink, self._stages = ink, stages
        self._title = f"{stages.symbol[:80]} on {Path(page.file).name} page {page.number}"
        best = sorted(stages.matches, key=lambda match: -match.score)
        self._counted = [np.multiply(match.polygon, page.px_per_unit) for match in best]
        self._samples = [(polygon, "Counted") for polygon in self._counted[:SAMPLES]]
        self._samples += [(r.polygon, f"Pose {k}, not counted") for k, r in enumerate(stages.rejections[:SAMPLES], 1)]

    def points(self) -> bytes:
        stages, page, example = self._stages, whole(self._ink), self._example()
        page.dots(stages.points, POINT, int(page.zoom * 2.0 ** (stages.level or 0) > 0.9))
        example[0].dots(stages.example_points, POINT, 2)
        samples = self._close_ups()
        for panel, _ in samples:
            panel.dots(stages.points, POINT, 2)
        key = (
            f"The {len(stages.points):,} points (blue) at which the page is described for size {stages.scale:.2f}. "
            "A symbol with no points on it cannot be found."
        )
        return figure(f"{self._title}: interest points", key, page, [example, *samples])

    def windows(self) -> bytes:
        stages, page = self._stages, whole(self._ink)
        order = np.argsort(stages.windows)[np.count_nonzero(stages.windows < MIN_WINDOW_SCORE) :]
        best = float(stages.windows.max(initial=0))
        points, colours = stages.points[order], _heat(stages.windows[order] / max(best, MIN_WINDOW_SCORE))
        page.dots(points, colours, 2)
        samples = self._close_ups()
        for panel, _ in samples:
            panel.dots(points, colours, 4)
        key = (
            f"How much of the example the window round each point holds, at size {stages.scale:.2f}: from pale yellow "
            f"({MIN_WINDOW_SCORE}) through orange to dark red (the best here, {best:.2f}). Points that score less are "
            "not drawn, and no pose is tried from them."
        )
        return figure(f"{self._title}: window scores", key, page, [self._example(), *samples])

    def rejected(self) -> bytes:
        page, close_ups = whole(self._ink), [self._example()]
        for polygon in self._counted:
            page.outline(polygon, COUNTED)
        for number, rejection in enumerate(self._stages.rejections, 1):
            colour, is_shown = DOUBTFUL if rejection.doubtful else REJECTED, number <= MOST_REJECTIONS
            if is_shown or rejection.doubtful:
                page.outline(rejection.polygon, colour, str(number))
            if is_shown:
                panel = close_up(self._ink, rejection.polygon)
                panel.outline(rejection.polygon, colour)
                panel.dots(rejection.missing, MISSING, 1)
                caption = f"{number}. {_status(rejection).capitalize()}, score {_score(rejection):.2f}"
                close_ups.append((panel, f"{caption}\n{rejection.reason}"))
        key = (
            f"Green: the {len(self._counted)} counted. Orange: doubtful. Red: the best poses that were rejected. "
            "In the close-ups below, purple marks the strokes that were not found."
        )
        return figure(f"{self._title}: rejected poses", key, page, close_ups)

    def _example(self) -> tuple[Panel, str]:
        ink = self._stages.example_ink
        panel = close_up(Pyramid(ink), np.array([(0, 0), ink.shape[::-1]]), 1.1)
        return panel, f"Example {self._stages.example}, as searched for"

    def _close_ups(self) -> list[tuple[Panel, str]]:
        return [(close_up(self._ink, polygon), caption) for polygon, caption in self._samples]


def _heat(shares: NDArray[Any]) -> NDArray[np.uint8]:
    """Return (n, 3) colours for (n,) shares. Most windows score fairly well, so only the best are dark."""
    ramp = np.array([[(255, 245, 170), (255, 200, 70), (245, 110, 20), (200, 10, 20), (80, 0, 40)]], np.uint8)
    colours = np.asarray(cv2.resize(ramp, (256, 1)), np.uint8)[0]
    return colours[(np.clip(shares, 0, 1) ** 2 * 255).astype(np.intp)]


def _status(rejection: Rejection) -> str:
    return "doubtful" if rejection.doubtful else "rejected"


def _score(rejection: Rejection) -> float:
    return math.floor(rejection.score * 1000) / 1000


def _summary(page: Page, stages: Stages, pictures: dict[str, Path]) -> dict[str, Any]:
    poses = []
    for number, rejection in enumerate(stages.rejections, 1):
        polygon = (rejection.polygon / page.px_per_unit).round(2)
        if number <= MOST_REJECTIONS or rejection.doubtful:
            poses.append(
                {
                    "number": number,
                    "status": _status(rejection),
                    "score": _score(rejection),
                    "scale": round(rejection.scale, 3),
                    "box": [*polygon.min(axis=0), *polygon.max(axis=0)],
                    "reason": rejection.reason,
                }
            )
    return {
        "name": stages.symbol,
        "pictures": {stage: path.name for stage, path in pictures.items()},
        "example": stages.example,
        "scale": round(stages.scale, 3),
        "points": len(stages.points),
        "windows_tried": np.count_nonzero(stages.windows >= MIN_WINDOW_SCORE),
        "count": len(stages.matches),
        "not_counted": poses,
    }
