"""The names of the files that explain one page's search."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

STAGES = ("points", "windows", "rejected")
NAME_LETTERS = 40  # of up to four bytes each, in a file name of at most 255


@dataclass(frozen=True)
class ExplanationFiles:
    """The JSON file, and a picture for each symbol and stage."""

    json: Path
    pictures: dict[str, dict[str, Path]]

    @property
    def paths(self) -> list[Path]:
        return [self.json, *(path for stages in self.pictures.values() for path in stages.values())]


def name_files(folder: Path, names: Iterable[str]) -> ExplanationFiles:
    """Only the letters and digits of a symbol's name are kept. Its number keeps it apart, and from names like NUL."""
    pictures = {}
    for number, name in enumerate(dict.fromkeys(names), 1):
        words = re.findall(r"\w+", name[:NAME_LETTERS])
        pictures[name] = {stage: folder / ("-".join([f"{number:02}", *words, stage]) + ".png") for stage in STAGES}
    return ExplanationFiles(folder / "explanation.json", pictures)
