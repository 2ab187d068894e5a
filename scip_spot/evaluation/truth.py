"""A labelled set of drawings, as its truth.json gives it."""

import math
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scip_spot.drawings.typed import folded
from scip_spot.evaluation.places import Place, spelling
from scip_spot.records import Box, Example

FARTHEST = 0.3  # between centres, as a share of the true box's diagonal
SIZE_FACTOR = 2


@dataclass(frozen=True)
class Instance:
    """One labelled occurrence. Neither the boxed `example` nor one to `ignore` is scored."""

    label: str
    page: int
    box: Box
    place: Place = field(compare=False, repr=False)
    example: bool = False
    ignore: bool = False
    condition: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Document:
    """One drawing, the symbols to ask for in it, and what it holds. `name` is its file as truth.json writes it."""

    name: str
    path: Path
    examples: tuple[Example, ...]
    instances: tuple[Instance, ...]
    place: Place = field(compare=False, repr=False)


def same_place(found: Box, true: ArrayLike) -> NDArray[np.bool_]:
    """Which of the (n, 4) true boxes have about the centre and size of the one found."""
    boxes = np.reshape(true, (-1, 4))
    diagonals = np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)
    apart = np.hypot(*(np.add(found[:2], found[2:]) - boxes[:, :2] - boxes[:, 2:]).T) / 2
    ratios = math.dist(found[:2], found[2:]) / diagonals
    return (apart <= FARTHEST * diagonals) & (ratios >= 1 / SIZE_FACTOR) & (ratios <= SIZE_FACTOR)


def read_documents(truth: Place, notice: Callable[[str], None]) -> list[Document]:
    """Every drawing of the set. `notice` hears of labels that take no part in the figures."""
    fields = truth.fields(("documents",), ("symbols",))
    pictures = fields["symbols"].entries() if "symbols" in fields else {}
    symbols = tuple(Example(name, str(file.path())) for name, file in pictures.items())
    documents = [_document(place, symbols) for place in fields["documents"].items()]
    files: dict[str, Document] = {}
    unasked: Counter[str] = Counter()
    scored = 0
    for document in documents:
        if (first := files.setdefault(os.path.realpath(document.path), document)) is not document:
            raise document.place.fault(f"has the same file as {first.place.way}", "join the two entries")
        asked = {example.name for example in document.examples}
        labels = [one.label for one in document.instances if not (one.ignore or one.example)]
        unasked.update(label for label in labels if label not in asked)
        scored += sum(label in asked for label in labels)
    if not scored:
        raise fields["documents"].fault("holds no instance to score", "label more than the examples themselves")
    if unasked:
        listed = ", ".join(f"{label!r} ({count})" for label, count in sorted(unasked.items()))
        notice(f"Not scored, since their drawing has no example of them: {listed}")
    return documents


def check_on_pages(document: Document, page_sizes: Sequence[tuple[float, float]]) -> None:
    """Refuse an instance that no search could find, as when a PDF was labelled in pixels."""
    for instance in document.instances:
        if instance.page > len(page_sizes):
            remedy = f"choose a page from 1 to {len(page_sizes)}"
            raise instance.place.fault(f"is on page {instance.page}, which {document.name} lacks", remedy)
        (x0, y0, x1, y1), (width, height) = instance.box, page_sizes[instance.page - 1]
        if x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height:
            remedy = "measure from the top left, in points for a PDF and pixels for an image"
            raise instance.place.fault(f"is off its page of {width:g} x {height:g}", remedy)


def _document(place: Place, symbols: tuple[Example, ...]) -> Document:
    fields = place.fields(("file", "instances"), ("examples",))
    path, boxes = fields["file"].path(), fields["examples"].entries() if "examples" in fields else {}
    if symbols and boxes:
        raise place.fault("has 'examples', and the set has 'symbols'", "keep one of the two")
    if not (symbols or boxes):
        raise place.fault("has no symbol to find", "give it 'examples', or give the set 'symbols'")
    examples = symbols or tuple(_example(name, box, path) for name, box in boxes.items())
    _check_names(place, [example.name for example in examples])
    instances = [_instance(item) for item in fields["instances"].items()]
    _check_labels(instances, [example.name for example in examples], complete=bool(symbols))
    for example in examples:
        if example.box is not None:
            _mark_example(Instance(example.name, example.page, example.box, boxes[example.name], True), instances)
    return Document(fields["file"].text(), path, examples, tuple(instances), place)


def _example(name: str, place: Place, path: Path) -> Example:
    if not isinstance(place.value, dict):
        return Example(name, str(path), 1, place.box())
    fields = place.fields(("page", "box"))
    return Example(name, str(path), fields["page"].page(), fields["box"].box())


def _instance(place: Place) -> Instance:
    fields = place.fields(("label", "box"), ("page", "example", "ignore", "condition"))
    return Instance(
        label=fields["label"].name(),
        page=fields["page"].page() if "page" in fields else 1,
        box=fields["box"].box(),
        place=place,
        example="example" in fields and fields["example"].flag(),
        ignore="ignore" in fields and fields["ignore"].flag(),
        condition=fields["condition"].name() if "condition" in fields else None,
    )


def _check_names(place: Place, names: Sequence[str]) -> None:
    """A search would count two spellings as one symbol."""
    seen: dict[str, str] = {}
    for name in names:
        if (first := seen.setdefault(folded(name), name)) != name:
            raise place.fault(f"is searched for both {first!r} and {name!r}", "keep one, or rename it")


def _check_labels(instances: Sequence[Instance], asked: Collection[str], complete: bool) -> None:
    """A drawing with boxed examples may hold other symbols; a set's `complete` list of pictures names them all."""
    spellings = {spelling(name): name for name in asked}
    seen: dict[Instance, Instance] = {}
    for instance in instances:
        if (first := seen.setdefault(instance, instance)) is not instance:
            raise instance.place.fault(f"repeats {first.place.way}", "remove one")
        if instance.label in asked or instance.ignore:
            continue
        cause = f"has the unknown label {instance.label!r}"
        if meant := spellings.get(spelling(instance.label)):
            raise instance.place.fault(cause, f"write {meant!r}")
        if complete or instance.example:
            raise instance.place.fault(cause, f"choose from: {', '.join(map(repr, asked))}")


def _mark_example(example: Instance, instances: list[Instance]) -> None:
    """The boxed example always matches itself, so it is set aside even if truth.json does not mark or list it."""
    here = np.flatnonzero(same_place(example.box, [instance.box for instance in instances]))
    near = [int(k) for k in here if instances[k].page == example.page]
    if own := [k for k in near if instances[k].label == example.label]:
        nearest = min(own, key=lambda k: math.dist(instances[k].box, example.box))
        instances[nearest] = replace(instances[nearest], example=True)
    elif near and not any(instance.label == example.label for instance in instances):
        other = instances[near[0]]
        cause = f"is the label of no instance, and boxes one labelled {other.label!r}"
        raise example.place.fault(cause, "give both the same name")
    else:
        instances.append(example)
