"""The page task of indexing. It runs in any process and never touches the store."""

from dataclasses import dataclass, field

from scip_spot.drawings.content import content_of
from scip_spot.drawings.memory import within_memory
from scip_spot.drawings.page import Page
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError
from scip_spot.host.protocols import Model
from scip_spot.host.registry import build_pipeline
from scip_spot.indexing.writing import PackedPage
from scip_spot.settings import Settings
from scip_spot.spotting.spotter import Spotter
from scip_spot.store.arrays import pack_page
from scip_spot.store.entries import Entry
from scip_spot.store.words import pack_words


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a process needs to describe pages."""

    settings: Settings
    model: Model = field(repr=False)
    threads: int
    password: str | None = field(repr=False)


class Describer:
    def __init__(self, recipe: Recipe) -> None:
        self._spotter = Spotter(build_pipeline(recipe.settings), recipe.settings, recipe.threads, recipe.model)
        self._password = recipe.password

    def __call__(self, task: tuple[Entry, int]) -> PackedPage | str:
        """The page ready to store, or why it could not be read."""
        entry, number = task
        try:
            with within_memory(entry.path, number):
                page = read_page(entry, number, self._password)
                words = {key: pack_words(each) for key, each in self._spotter.describe(page).items()}
                return PackedPage(pack_page(page), words)
        except DrawingError as error:
            return str(error)


def read_page(entry: Entry, number: int, password: str | None) -> Page:
    """A page of exactly the content that the entry names."""
    with open_drawing(entry.path, password) as drawing, within_memory(entry.path, number):
        page = drawing.read(number) if number <= drawing.page_count else None
    if page is None or content_of(entry.path, entry.content).digest != entry.content.digest:
        raise DrawingError(f"{entry.path}: the file changed while it was being indexed; index again")
    return page
