"""The two PP-OCR networks that find and read lettering, run by ONNX Runtime.

They are files in the `rapidocr` wheel. That package is never imported, since it can download models.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from scip_spot.errors import SpotError

LINE_PX = 48  # the height at which a line is read
_WIDEST_PX = 3200
_BATCH_PX = 2048  # of line; each eight take 75 kB of chances
_REINSTALL = "install scip-spot again, with its dependencies"


class Reading(NamedTuple):
    """`sureness` is the chance of the least certain letter or digit, and 0 where there is none."""

    words: str
    sureness: float


def lettering_chances(ink: NDArray[np.uint8]) -> NDArray[np.float32]:
    """For each pixel of (height, width) ink, the chance that it is in the core of a line of text."""
    height, width = ink.shape
    padded = np.pad(ink, ((0, -height % 32), (0, -width % 32)))
    return _run("det", padded[None])[0, 0, :height, :width]


def recognise(lines: Sequence[NDArray[np.uint8]], alphabet: str | None = None) -> list[Reading]:
    """Read upright (height, width) lines of ink, each with a margin of paper. Only the `alphabet` is used, if given."""
    by_width = defaultdict(list)
    for k, line in enumerate(lines):
        if line.any():
            width = min(max(1, round(line.shape[1] * LINE_PX / len(line))), _WIDEST_PX)
            sized = cv2.resize(line, (width, LINE_PX), None, 0, 0, _resampling(len(line)))
            # A line is padded by its own width alone, so that its reading does not depend on the others.
            padded = np.pad(sized, ((0, 0), (8, 8 + -width % 16)))
            by_width[padded.shape[1]].append((k, padded))
    readings = [Reading("", 0.0)] * len(lines)
    for width, alike in by_width.items():
        step = max(1, _BATCH_PX // width)
        for first in range(0, len(alike), step):
            places, inks = zip(*alike[first : first + step], strict=True)
            for k, chances in zip(places, _run("rec", np.array(inks)), strict=True):
                readings[k] = _spelt(chances, alphabet)
    return readings


def _resampling(height: int) -> int:
    return cv2.INTER_AREA if height > LINE_PX else cv2.INTER_CUBIC


def _spelt(chances: NDArray[np.float32], alphabet: str | None) -> Reading:
    """`chances` is (steps, characters). A character lasts one step or several, and the first is a blank."""
    columns, characters = _columns(alphabet)
    chances = chances[:, columns]
    best, chance = chances.argmax(axis=1), chances.max(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    runs = [(characters[k], p) for k, p in zip(best[starts], np.maximum.reduceat(chance, starts), strict=True) if k]
    words = " ".join("".join(character for character, _ in runs).split())
    return Reading(words, float(min((p for character, p in runs if character.isalnum()), default=0)))


@cache
def _columns(alphabet: str | None) -> tuple[NDArray[np.intp], list[str]]:
    known = ["", *_network("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    columns = [k for k, character in enumerate(known) if alphabet is None or character in alphabet]
    return np.array(columns), [known[k] for k in columns]


def _run(job: str, inks: NDArray[np.uint8]) -> NDArray[np.float32]:
    grey = 1 - inks.astype(np.float32) / 127.5
    return _network(job).run(None, {"x": np.repeat(grey[:, None], 3, axis=1)})[0]


@cache
def _network(job: str) -> Any:
    # ONNX Runtime reports its use to its maker unless this is set before it is loaded.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise SpotError(f"text cannot be read from ink without onnxruntime ({error}); {_REINSTALL}") from error
    onnxruntime.disable_telemetry_events()
    package = find_spec("rapidocr")
    file = Path(package.origin).parent / "models" / f"PP-OCRv6_{job}_small.onnx" if package and package.origin else None
    if file is None or not file.is_file():
        raise SpotError(f"text cannot be read from ink without the models of rapidocr; {_REINSTALL}")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Pages are already shared among the cores.
    options.enable_cpu_mem_arena = False  # It would keep the memory of the largest picture.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(file.read_bytes(), options, providers=["CPUExecutionProvider"])
