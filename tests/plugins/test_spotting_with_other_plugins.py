"""Harris-Laplace, Hessian-Laplace and SIFT, each swapped in, find symbols on a sheet and rank isolated ones."""

import numpy as np
import pytest
from test_dog_and_scip import scribble, view_of

import scip_spot

SWAPS = [{"detector": "harris-laplace"}, {"detector": "hessian-laplace"}, {"descriptor": "sift"}]
swapped = pytest.mark.parametrize("swap", SWAPS, ids=lambda swap: next(iter(swap.values())))


def picture(seed, turn=1):
    return 255 - view_of(scribble(seed, 40), 200 + 200j, turn, pen=2.5).ink[110:290, 110:290]


@swapped
def test_turned_and_scaled_copies_are_found_and_other_symbols_are_not(swap, tmp_path, monkeypatch):
    monkeypatch.setattr("scip_spot.spotting.describe.vocabulary.user_cache_path", lambda _: tmp_path)
    monkeypatch.setattr("scip_spot.spotting.describe.vocabulary.PIECE_PX", 192)  # a small vocabulary is quick to fit
    copies = [picture(0, turn) for turn in (1, 1j, 0.8 * np.exp(0.6j), 1.4 * np.exp(4j))]
    sheet = np.block([copies, [picture(seed) for seed in range(1, 5)]])
    settings = scip_spot.Settings(**swap, options={"tfidf.words": 64})
    result = scip_spot.find(sheet, [scip_spot.Example("scribble", picture(0))], settings=settings)
    boxes = np.array([match.box for match in result.matches if match.status == "match"])
    assert sorted(((boxes[:, :2] + boxes[:, 2:]) / 2 // 180).tolist()) == [[0, 0], [1, 0], [2, 0], [3, 0]]


@swapped
def test_the_papers_method_ranks_a_turned_copy_first(swap):
    collection = [picture(seed, 1.3 * np.exp(1j * (seed + 1))) for seed in range(6)]
    settings = scip_spot.Settings(**swap, preset="paper")
    rankings = scip_spot.rank([picture(seed) for seed in range(3)], collection, settings=settings)
    assert [ranking.results[0].file for ranking in rankings] == ["array-1", "array-2", "array-3"]
