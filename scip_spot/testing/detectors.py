"""The checks of a detector."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Detector, Floats
from scip_spot.testing.conduct import check_calls, guarded_pair, require, trying
from scip_spot.testing.figures import (
    FIGURES,
    STILL,
    Move,
    awkward_views,
    blank_views,
    figure,
    make_view,
    trials,
    views_of,
)

LEAST_SHARE = 0.5  # of frames that must have a twin; redrawing a figure always loses some
TWIN_PX = 2.0
TWIN_ANGLE = math.radians(20)
TWIN_RADIUS = 1.3


def check_detector(detector: Detector, claims: Iterable[str] = ()) -> None:
    """Check the contract, and that frames follow a figure through each of the `claims`.

    The claims are "shift", "quarter-turn", "rotation" and "scale".
    """
    claimed, twins = trials(claims), guarded_pair("detector", detector)
    guard = twins[0]
    for case, view in blank_views().items():
        with trying(case):
            require(not len(guard.detect(view)), f"given {case}, it returned frames")
    figures = views_of("a figure", figure(0)) | views_of("another figure", figure(1))
    with trying("figures"):
        check_calls(twins, lambda each, view: each.detect(view), [(view,) for view in figures.values()])
        for case, view in figures.items():
            require(len(guard.detect(view)), f"given {case}, it returned no frames")
    for case, view in awkward_views().items():
        with trying(case):
            guard.detect(view)
    with trying("moved figures"):
        share = _share_followed(guard, STILL, False)
        require(share >= LEAST_SHARE, f"only {share:.0%} of a sheet's frames have a twin in an example of the same ink")
        for claim, move, isolated in claimed:
            share = _share_followed(guard, move, isolated)
            require(
                share >= LEAST_SHARE,
                f"it claims {claim}, but only {share:.0%} of the frames follow {move} "
                f"{'of an isolated symbol' if isolated else 'on a sheet'}; {LEAST_SHARE:.0%} must",
            )


def _share_followed(detector: Detector, move: Move, isolated: bool) -> float:
    """The share of the frames with a twin: of a sheet's among its example's, or of a symbol's among a moved one's."""
    followed = []
    for seed in range(FIGURES):
        expected = move.frames(detector.detect(make_view(figure(seed), isolated=isolated, is_example=not isolated)))
        found = detector.detect(make_view(figure(seed, move), isolated=isolated))
        followed.append(_twins(expected, found, TWIN_PX * move.scale).any(axis=int(isolated)))
    every = np.concatenate(followed)
    return float(every.mean()) if len(every) else 0


def _twins(expected: Floats, found: Floats, reach_px: float) -> NDArray[np.bool_]:
    """Return (expected, found): which frames agree in place, radius and angle."""
    apart = expected[:, None] - found
    return (
        (np.hypot(apart[..., 0], apart[..., 1]) <= reach_px)
        & (np.abs(np.log(expected[:, 2:3] / found[:, 2])) <= math.log(TWIN_RADIUS))
        & (np.cos(apart[..., 3]) >= math.cos(TWIN_ANGLE))
    )
