"""The checks of a descriptor."""

from collections.abc import Iterable

import numpy as np

from scip_spot.host.protocols import Descriptor, Floats, View
from scip_spot.testing.conduct import check_calls, guarded_pair, require, trying
from scip_spot.testing.figures import (
    CENTRE,
    FIGURES,
    STILL,
    Move,
    awkward_views,
    blank_views,
    corners,
    figure,
    make_view,
    trials,
    views_of,
)

LEAST_SHARE = 0.8  # of frames that must be known again
WINDOW_RADIUS_PX = 46  # holds a whole figure


def check_descriptor(descriptor: Descriptor, claims: Iterable[str] = ()) -> None:
    """Check the contract, and that a vector is known again when figure and frame move by each of the `claims`.

    The claims are "shift", "quarter-turn", "rotation" and "scale".
    """
    claimed, twins = trials(claims), guarded_pair("descriptor", descriptor)
    guard = twins[0]
    cases = [(view, _frames(guard, seed)) for seed in (0, 1) for view in views_of("a figure", figure(seed)).values()]
    with trying("figures"):
        check_calls(twins, lambda each, view, frames: each.describe(view, frames), cases)
        for view, frames in cases:
            together, some = guard.describe(view, frames), guard.describe(view, frames[::-2].copy())
            alike = np.allclose(together[::-2], some, atol=1e-3 * np.abs(together).max())
            require(alike, "a frame's vector depends on the other frames, or on their order")
    for case, view in (views_of("a figure", figure(0)) | blank_views() | awkward_views()).items():
        with trying(f"{case} and no frames"):
            guard.describe(view, np.empty((0, 4), np.float32))
        with trying(f"{case} and frames in its corners"):
            guard.describe(view, _at_edges(view))
    with trying("moved figures"):
        for isolated in (False, True):
            require(_share_known(guard, STILL, isolated) >= LEAST_SHARE, "its vectors do not tell figures apart")
        for claim, move, isolated in claimed:
            share = _share_known(guard, move, isolated)
            require(
                share >= LEAST_SHARE,
                f"it claims {claim}, but only {share:.0%} of the vectors are known again after {move} "
                f"{'of an isolated symbol' if isolated else 'on a sheet'}; {LEAST_SHARE:.0%} must be",
            )


def _frames(descriptor: Descriptor, seed: int) -> Floats:
    # On the corners themselves they would see much the same at every scale.
    frames = corners(seed)
    frames[:, :2] = Move(scale=0.6).frames(frames)[:, :2]
    if getattr(descriptor, "whole_window", False):
        frames[:, :3] = CENTRE.real, CENTRE.imag, WINDOW_RADIUS_PX
    return frames


def _at_edges(view: View) -> Floats:
    height, width = view.ink.shape
    return np.array([(x, y, 4, 1) for x in (0, width - 1) for y in (0, height - 1)], np.float32)


def _share_known(descriptor: Descriptor, move: Move, isolated: bool) -> float:
    """The share of the moved frames whose vector is nearer, by cosine, to its own than to any of another figure."""

    def describe(seed: int, move: Move) -> Floats:
        view = make_view(figure(seed, move), isolated=isolated)
        vectors = descriptor.describe(view, move.frames(_frames(descriptor, seed))).astype(float)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    still, moved = (np.vstack([describe(seed, each) for seed in range(FIGURES)]) for each in (STILL, move))
    owners, cosines = np.arange(len(still)) * FIGURES // len(still), moved @ still.T
    rivals = np.where(owners[:, None] == owners, -1, cosines).max(axis=1)
    return float(np.mean(cosines.diagonal() > rivals + 1e-9))
