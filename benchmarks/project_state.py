"""Time `Project.state()` as the tagged matches on one sheet grow: `python benchmarks/project_state.py [COUNT...]`.

Each time is the least of three, on a project that was just opened. Ten matches are tagged by hand.
"""

import math
import sys
import tempfile
import time
from pathlib import Path

import pymupdf

import scip_spot
from scip_spot.project.database import Database
from scip_spot.project.edits import set_tag
from scip_spot.project.examples import list_examples
from scip_spot.project.history import Step
from scip_spot.project.views import save_search
from scip_spot.records import Attempt, Match, PageResult

PITCH = 24


def make_project(folder: Path, count: int) -> Path:
    """Its matches are saved as a search would save them. Each tag is within reach of several."""
    columns = math.ceil(math.sqrt(count))
    corners = [(PITCH * (1 + k % columns), PITCH * (1 + k // columns)) for k in range(count)]
    with pymupdf.open() as document:
        page = document.new_page(width=PITCH * (columns + 2), height=PITCH * (columns + 2))
        page.draw_circle((PITCH + 6, PITCH + 6), 5)
        writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font("helv")
        for k, (x, y) in enumerate(corners):
            writer.append((x + k * 7 % 5, y - 1 - k * 11 % 7), f"L{k}", font, 4)
        writer.write_text(page)
        document.save(folder / "sheet.pdf")
    project = scip_spot.Project(folder / "sheet.review", folder / "sheet.pdf")
    project.add_symbol("light", 1, (PITCH, PITCH, PITCH + 12, PITCH + 12))
    matches = []
    for x, y in corners:
        polygon = (x, y), (x + 12, y), (x + 12, y + 12), (x, y + 12)
        matches.append(Match("", 1, "light", "match", 0.9, (x, y, x + 12, y + 12), polygon, 0, 1, False, 1))
    with Database(project.path).writing() as database:
        found = PageResult("", 1, True, tuple(matches), attempts=(Attempt("light", None),))
        save_search(database, 1, list_examples(database), found)
    items = project.state().items
    with Database(project.path).writing() as database:
        for item in items[:: count // 10]:
            set_tag(Step(database), item.id, "X1")
    return project.path


def seconds(path: Path) -> float:
    project, start = scip_spot.Project(path), time.process_time()
    assert all(item.tag for item in project.state().items[:1])
    return time.process_time() - start


def main() -> None:
    for count in map(int, sys.argv[1:] or (1000, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            path = make_project(Path(folder), count)
            print(f"{count:,} matches: {min(seconds(path) for _ in range(3)):.2f} s", flush=True)


if __name__ == "__main__":
    main()
