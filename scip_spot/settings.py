"""What a run may vary. The defaults need no tuning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Settings:
    """Plugins by name, their options as {"scip.rings": 5}, and the poses to search.

    `sizes` is the least and greatest size as multiples of the example; None chooses by the kind of example.
    `angles` is "any", "right" (quarter turns) or "upright". `preset="paper"` is the published method.
    """

    detector: str = "dog"
    descriptor: str = "scip"
    index: str = "tfidf"
    options: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None
    sizes: tuple[float, float] | None = None
    angles: str = "any"
    mirror: bool = True
