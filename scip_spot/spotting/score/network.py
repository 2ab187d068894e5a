"""A small convolutional network, as plain arrays."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from scip_spot.host.protocols import Floats

STRIDES = (2, 2, 1, 2, 1, 2)  # of the convolutions. Their pooled output goes through dense layers.


class Network(NamedTuple):
    """A convolution's `weights` are (side, side, inputs, outputs), and a dense layer's (inputs, outputs)."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def __call__(self, pictures: Floats) -> Floats:
        """Return (n, outputs) log-odds for (n, height, width, channels)."""
        layers, values = list(zip(self.weights, self.biases, strict=True)), pictures
        for (weights, bias), stride in zip(layers, STRIDES, strict=False):
            padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
            windows = sliding_window_view(padded, weights.shape[:2], (1, 2))[:, ::stride, ::stride]
            count, height, width = windows.shape[:3]
            flat = weights.reshape(-1, len(bias))
            # One product a picture, so that none depends on what else is in the batch.
            values = windows.transpose(0, 1, 2, 4, 5, 3).reshape(count, height * width, len(flat)) @ flat + bias
            values = np.maximum(values, 0, out=values).reshape(count, height, width, len(bias))
        (hidden, hidden_bias), (last, last_bias) = layers[len(STRIDES) :]
        pooled = np.hstack([values.mean(axis=(1, 2)), values.max(axis=(1, 2))])[:, None]
        return (np.maximum(pooled @ hidden + hidden_bias, 0) @ last + last_bias)[:, 0]

    def save(self, file: Path) -> None:
        arrays = {f"{name}{k}": part for name, parts in self._asdict().items() for k, part in enumerate(parts)}
        np.savez_compressed(file, allow_pickle=False, **{name: part.astype("f2") for name, part in arrays.items()})

    @staticmethod
    def load(file: Path) -> "Network":
        with np.load(file) as arrays:
            layers = range(len(arrays) // 2)
            return Network(*(tuple(arrays[f"{name}{k}"].astype("f4") for k in layers) for name in Network._fields))
