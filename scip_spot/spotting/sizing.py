"""The sizes of a legend's symbol on a page, found from the matches that agree on them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from scip_spot.spotting.decision import Scores
from scip_spot.spotting.trials import Trial

BELIEVED = 0.5
SURE = 0.95
AGREEING = 3
SAME_SIZE = 0.1  # as a logarithm


def with_sizes(trial: Trial, heard: Trial, beliefs: Scores) -> Trial:
    """Trust each size that several matches share. `beliefs` is (n,), for the trial's candidates as it was `heard`."""
    if trial.trusted or not trial.in_legend:
        return trial
    sizes, usual = np.sort(np.log(heard.sizes[beliefs > BELIEVED])), []
    while len(sizes):
        ends = np.searchsorted(sizes, sizes + SAME_SIZE)
        start = np.argmax(ends - np.arange(len(sizes)))
        if ends[start] - start < AGREEING:
            break
        middle = np.median(sizes[start : ends[start]])
        usual.append(float(np.exp(middle)))
        sizes = sizes[np.abs(sizes - middle) > 2 * SAME_SIZE]
    return replace(trial, trusted=True, usual_sizes=tuple(usual)) if usual else trial


def odd_sized(trial: Trial, scores: Scores) -> NDArray[np.bool_]:
    """Return (n,): the unsure candidates that are beyond half to double any size found."""
    return (np.abs(trial.off_sizes(trial.evidence)) > np.log(2)) & (scores < SURE) & (trial.in_legend and trial.trusted)
