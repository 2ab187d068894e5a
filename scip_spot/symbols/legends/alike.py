"""Names and pictures that do not go one to one."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.symbols.legends.parts import Mask, Rect, bounds, groups

_SIDE_PX = 48
_STRAY_SHARE = 0.01
_OTHER_KIND = 0.12  # of a picture's radius; scanning or turning one changes its spread by less


def name_notices(names: Sequence[str], pictures: Sequence[Mask]) -> Iterator[str]:
    """One name with different pictures, and one picture with different names."""
    shapes = [_Shape(picture) for picture in pictures]
    for name in dict.fromkeys(names):
        own = [shape for shape, other in zip(shapes, names, strict=True) if other == name]
        if not all(one.is_like(other) for one, other in combinations(own, 2)):
            yield f"'{name}' has {len(own)} pictures that differ; all are counted under that name"
    for chain in _alike(shapes):
        if len(shared := dict.fromkeys(names[k] for k in sorted(chain))) > 1:
            listed = " and ".join(f"'{name}'" for name in shared)
            yield f"{listed} have the same picture, which shape cannot tell apart; add up their counts"


def count_shapes(pictures: Sequence[Mask]) -> int:
    """How many of the pictures differ."""
    return len(_alike([_Shape(picture) for picture in pictures]))


def count_kinds(pictures: Sequence[Mask]) -> int:
    """How many of the pictures plainly differ, even on a rough scan and at any angle or size."""
    kinds: list[NDArray[np.float64]] = []
    for spread in map(_spread, pictures):
        if all(np.abs(spread - other).max() > _OTHER_KIND for other in kinds):
            kinds.append(spread)
    return len(kinds)


def _spread(mask: Mask) -> NDArray[np.float64]:
    """How far the ink lies from its centre, and how much it is drawn out two, three and four ways."""
    y, x = np.nonzero(mask)
    points = x - x.mean() + 1j * (y - y.mean())
    radii = np.abs(points) / max(float(points.std()), 1)
    lobes = [abs(np.mean(radii * np.exp(1j * ways * np.angle(points)))) for ways in (2, 3, 4)]
    return np.array([*np.percentile(radii, (15, 35, 65, 99)), *lobes])


def _alike(shapes: Sequence["_Shape"]) -> list[list[int]]:
    return groups(range(len(shapes)), [Rect(0, 0, 0, 0)] * len(shapes), 0, lambda a, b: shapes[a].is_like(shapes[b]))


class _Shape:
    """A picture stretched to a square. As in the search, size, turn and mirror image make no difference."""

    def __init__(self, mask: Mask) -> None:
        mask = mask[bounds(mask).window]
        small = cv2.resize(mask.astype(np.float32), (_SIDE_PX, _SIDE_PX), interpolation=cv2.INTER_AREA)
        self._slimness = min(mask.shape) / max(mask.shape)
        self._ink = small > 0.2 * small.max()
        near = 1 + _SIDE_PX / max(min(mask.shape), _SIDE_PX / 2)  # Rendering moves an edge by a pixel.
        self._far = cv2.distanceTransform((~self._ink).astype(np.uint8), cv2.DIST_L2, 3) > near
        self._posed = np.stack(list(_poses(self._ink))), np.stack(list(_poses(self._far)))

    def is_like(self, other: "_Shape") -> bool:
        if abs(self._slimness / other._slimness - 1) >= 0.1:
            return False
        inks, fars = other._posed
        strays = (inks & self._far).sum(axis=(1, 2)) + (self._ink & fars).sum(axis=(1, 2))
        return bool(strays.min() <= _STRAY_SHARE * self._ink.sum())


def _poses(picture: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
    return (np.rot90(hand, turns) for hand in (picture, picture.T) for turns in range(4))
