"""Batches of examples beside candidates, for the network to learn from."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.score.evidence.likeness import FACTS, hull_view, overlaid, views
from training.cases import read_case

BATCH = 64
SAME, FAMILY, CLEAR = map(FACTS.index, ("same", "family", "clear"))
SHARES = (0.42, 0.27, 0.31)  # of the pairs: copies, variants, and the rest
COUNT_POWER = 0.6  # One example's candidates are much alike, so its share grows more slowly than their number.
STAND_IN, EXCHANGED, CLUTTERED, WIRED = 0.3, 0.25, 0.2, 0.15  # shares of the pairs


class Gallery(NamedTuple):
    """One example's (2, height, width) view and its `hull`, with its n candidates' views and (n, FACTS)."""

    example: Ink
    hull: Ink
    candidates: Ink
    facts: Floats


def galleries_of(file: Path) -> list[Gallery]:
    case, galleries = read_case(file), []
    for group, facts in zip(case.groups, case.facts, strict=True):
        rows = [k for k, look in enumerate(group.close_ups) if look is not None and not np.isnan(facts[k, SAME])]
        if rows:
            seen = views(group.masks, [group.target.exemplar.close_up, *group.close_ups[rows]])
            galleries.append(Gallery(seen[0], hull_view(group.masks), seen[1:], facts[rows]))
    return galleries


def batches(rng: Generator, galleries: Sequence[Gallery]) -> Iterator[tuple[Floats, Floats]]:
    """Without end: (BATCH, height, width, channels) inputs of one shape, and their (BATCH, FACTS)."""
    kinds = [(2 - each.facts[:, SAME] - each.facts[:, FAMILY]).astype(int) for each in galleries]
    weights = np.concatenate([np.bincount(own)[own] ** (COUNT_POWER - 1) for own in kinds])
    kind = np.concatenate(kinds)
    weights *= (SHARES / np.bincount(kind, weights))[kind]
    owners = np.repeat(np.arange(len(galleries)), list(map(len, kinds)))
    rows = np.concatenate([np.arange(len(own)) for own in kinds])
    heights = np.array([len(each.hull) for each in galleries])[owners]
    while True:
        drawn = rng.choice(len(rows), 500 * BATCH, p=weights / weights.sum())
        alike = (drawn[heights[drawn] == height] for height in np.unique(heights))
        chosen = [batch for own in alike for batch in own[: len(own) // BATCH * BATCH].reshape(-1, BATCH)]
        for batch in rng.permutation(chosen):
            pairs = [_pair(rng, galleries[owners[k]], rows[k], galleries[owners[batch[0]]]) for k in batch]
            examples, copies, hulls, facts = map(np.array, zip(*pairs, strict=True))
            yield overlaid(examples, copies, hulls), facts


def _pair(rng: Generator, gallery: Gallery, row: int, stranger: Gallery) -> tuple[Ink, Ink, Ink, Floats]:
    example, copy, facts = gallery.example, gallery.candidates[row], gallery.facts[row].copy()
    is_clear = facts[CLEAR] == 1
    stand_ins = np.flatnonzero((gallery.facts[:, SAME] == 1) & (gallery.facts[:, CLEAR] == 1))
    if len(stand_ins) > 1 and rng.random() < STAND_IN:
        example = gallery.candidates[rng.choice(stand_ins[stand_ins != row])]
    if is_clear and rng.random() < EXCHANGED:
        example, copy, facts[CLEAR] = copy, example, np.nan
    elif (is_clear or not facts[FAMILY]) and rng.random() < CLUTTERED:
        copy = _cluttered(rng, copy, stranger.candidates[rng.integers(len(stranger.candidates))])
        facts[CLEAR] *= 0
    if rng.random() < WIRED:
        example = _wired(rng, example)
    down, across = rng.choice([1, -1], 2)
    pictures = [each[..., ::down, ::across] for each in (example, copy, gallery.hull)]
    if len(gallery.hull) == gallery.hull.shape[1] and rng.random() < 0.5:
        pictures = [each.swapaxes(-1, -2) for each in pictures]
    return pictures[0], pictures[1], pictures[2], facts


def _wired(rng: Generator, view: Ink) -> Ink:
    """With a wire or a leader that starts near its middle."""
    (height, width), ink = view.shape[1:], np.zeros_like(view[0])
    start = np.multiply((width, height), 0.5 + rng.uniform(-0.2, 0.2, 2) * rng.integers(2))
    way = np.exp(2j * np.pi * rng.random())
    ends = np.rint([start, start + width * np.array([way.real, way.imag])]).astype(int).tolist()
    cv2.line(ink, ends[0], ends[1], 255, int(rng.choice([1, 1, 2])), cv2.LINE_AA)
    return np.maximum(view, ink)


def _cluttered(rng: Generator, copy: Ink, other: Ink) -> Ink:
    """With lines through it, or another view over one side."""
    (height, width), ink = copy.shape[1:], np.zeros_like(copy[0])
    way = np.exp(2j * np.pi * (rng.random() if rng.random() < 0.5 else rng.integers(4) / 4))
    if rng.random() < 0.5:
        at = complex(width * rng.uniform(0.2, 0.8), height * rng.uniform(0.2, 0.8))
        for offset in rng.uniform(-12, 12, rng.integers(1, 3)):
            ends = [at + way * (reach + 1j * offset) for reach in (-width, width)]
            start, end = ((round(each.real), round(each.imag)) for each in ends)
            cv2.line(ink, start, end, 255, int(rng.choice([1, 1, 2, 3, 5])), cv2.LINE_AA)
    else:
        shift = way * rng.uniform(0.45, 0.7)
        move = np.array([[1, 0, shift.real * width], [0, 1, shift.imag * height]])
        ink = np.asarray(cv2.warpAffine(other[1], move, (width, height)))
    return np.maximum(copy, ink)
