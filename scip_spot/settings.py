"""What a run may vary. The defaults need no tuning."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from scip_spot.errors import UsageError

ANGLES = ("any", "right", "upright")
PRESETS: Mapping[str, Mapping[str, Any]] = {
    "paper": {"dog.add_points": False, "scip.rings": 5, "scip.power": 1.0, "tfidf.words": 200},
}


@dataclass(frozen=True)
class Settings:
    """Plugins by name, their options as {"scip.rings": 5}, and the poses to search.

    `sizes` is the least and greatest size as multiples of the example; None chooses by the kind of example.
    `angles` is "any", "right" (quarter turns) or "upright". `preset="paper"` is the published method.
    `plugin_files` are Python files that offer further plugins; they are run, and kept as absolute paths.
    """

    detector: str = "dog"
    descriptor: str = "scip"
    index: str = "tfidf"
    options: Mapping[str, Any] = field(default_factory=dict)
    preset: str | None = None
    sizes: tuple[float, float] | None = None
    angles: str = "any"
    mirror: bool = True
    plugin_files: Sequence[str | PathLike[str]] = ()

    def __post_init__(self) -> None:
        # A worker has a working folder of its own.
        object.__setattr__(self, "plugin_files", absolute_paths(self.plugin_files))
        if self.preset is not None and self.preset not in PRESETS:
            raise UsageError(f"there is no preset {self.preset!r}; choose from: {', '.join(PRESETS)}")
        if self.angles not in ANGLES:
            raise UsageError(f"the angles cannot be {self.angles!r}; choose from: {', '.join(ANGLES)}")
        if self.sizes is not None and not (len(self.sizes) == 2 and 0 < self.sizes[0] <= self.sizes[1] < math.inf):
            raise UsageError(f"the sizes cannot be {self.sizes}; give two numbers above 0, the smaller first")


def absolute_paths(files: Sequence[str | PathLike[str]] | str | PathLike[str]) -> tuple[Path, ...]:
    """One file or several, each once."""
    listed = [files] if isinstance(files, str | PathLike) else files
    return tuple(dict.fromkeys(Path(os.path.abspath(os.path.expanduser(file))) for file in listed))


def refuse_preset(settings: Settings) -> None:
    """No preset suits whole sheets."""
    if settings.preset is not None:
        raise UsageError(f"the preset {settings.preset!r} is for isolated symbols; use it with rank, or leave it out")


def name_of(settings: Settings) -> str:
    """What to call a configuration that was given no name."""
    options = [f"{key}={value}" for key, value in settings.options.items()]
    plugins = "+".join((settings.detector, settings.descriptor, settings.index))
    return " ".join(filter(None, [plugins, settings.preset, *options]))
