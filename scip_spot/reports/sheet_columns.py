"""What a table of matches says of their sheets, in columns that are there only where they have something to say."""

from scip_spot.records import Match, Result
from scip_spot.reports.rows import Cell
from scip_spot.reports.wording import writable


class SheetColumns:
    """They come after all others, so that no column that a program reads by its place is moved."""

    def __init__(self, result: Result) -> None:
        self._result, self._pages = result, {(page.file, page.page): page for page in result.pages}
        has_numbers = any(page.sheet_number for page in result.pages)
        self.titles = ["sheet_number"] * has_numbers + ["times"] * result.is_multiplied

    def cells(self, match: Match) -> list[Cell]:
        if not self.titles:
            return []
        page = self._pages[match.file, match.page]
        cells: dict[str, Cell] = {
            "sheet_number": writable(page.sheet_number or ""),
            "times": self._result.times(page, match.zone),
        }
        return [cells[title] for title in self.titles]
