"""One name for a symbol that was spelt in several ways."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from scip_spot.drawings.typed import folded, tidy
from scip_spot.records import Example


def spelt_alike(examples: Iterable[Example], notice: Callable[[str], None]) -> list[Example]:
    """The examples, with one spelling for each name: its first."""
    examples, spellings = list(examples), dict[str, dict[str, None]]()
    for example in examples:
        spellings.setdefault(folded(example.name), {})[example.name] = None
    names: dict[str, str] = {}
    for first, *others in spellings.values():
        if others:
            names |= dict.fromkeys((first, *others), tidy(first))
            notice(f"Counting {' and '.join(map(repr, (first, *others)))} as one symbol; rename one if they are not")
    return [replace(example, name=names.get(example.name, example.name)) for example in examples]
