"""The network's arithmetic."""

import numpy as np
import pytest
from scipy.signal import correlate

from scip_spot.spotting.score.evidence.likeness import NETWORK_FILE, VIEW_SHAPES
from scip_spot.spotting.score.network import STRIDES, Network


@pytest.mark.parametrize("shape", VIEW_SHAPES)
def test_it_agrees_with_plain_correlation_and_no_picture_affects_another(shape):
    network, pictures = Network.load(NETWORK_FILE), np.random.default_rng(0).random((3, *shape, 7), np.float32)
    values = pictures[1].astype(float)
    for weights, bias, stride in zip(network.weights, network.biases, STRIDES, strict=False):
        padded = np.pad(values, ((1, 1), (1, 1), (0, 0)))
        maps = [correlate(padded, weights[..., k], "valid")[::stride, ::stride, 0] for k in range(len(bias))]
        values = np.maximum(np.dstack(maps) + bias, 0)
    pooled = np.r_[values.mean(axis=(0, 1)), values.max(axis=(0, 1))]
    wanted = np.maximum(pooled @ network.weights[-2] + network.biases[-2], 0) @ network.weights[-1] + network.biases[-1]
    assert network(pictures)[1] == pytest.approx(wanted, abs=0.01)
    assert np.array_equal(network(pictures)[1], network(pictures[1:2])[0])
