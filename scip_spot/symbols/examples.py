"""Checking examples before any is read, and opening the files that they lie in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from scip_spot.drawings.inputs import Input, Opener, check_box, is_same
from scip_spot.errors import UsageError
from scip_spot.records import NAMELESS, Example


def check_examples(examples: Sequence[Example], look_alikes: Sequence[Example]) -> None:
    """Refuse what is wrong with examples before any file is read."""
    if not examples:
        raise UsageError("there is no symbol to find; give at least one example")
    if not all(example.name.strip() for example in examples):
        raise UsageError("an example has an empty name; give every symbol a name")
    for example in (*examples, *look_alikes):
        check_example(example)


def check_example(example: Example) -> None:
    """Refuse a box, size or stroke that cannot be."""
    name = example.name or "a look-alike"
    if example.box is not None:
        check_box(example.box, name)
    if example.size_mm is not None and not 0 < example.size_mm < math.inf:
        raise UsageError(f"{name}: {example.size_mm} is not a size; give its longer side in millimetres, above 0")
    for radius, path in example.erased:
        if not (0 < radius < math.inf and len(path) and all(len(at) == 2 and np.isfinite(at).all() for at in path)):
            raise UsageError(f"{name}: a stroke cannot be rubbed out; give each a radius above 0 and some x, y points")


def nameless(look_alikes: Iterable[Example]) -> list[Example]:
    return [replace(example, name=NAMELESS) for example in look_alikes]


def holders_of(examples: Sequence[Example], drawings: Sequence[Input], opener: Opener) -> list[Input]:
    """The file or array that each example lies in. One that is also a drawing is not opened again."""
    known, holders = list(drawings), []
    for number, example in enumerate(examples, 1):
        holder = next((other for other in known if is_same(other.source, example.source)), None)
        if holder is None:
            holder = opener.probe(example.source, f"example-{number}")
            known.append(holder)
        holders.append(holder)
    return holders
