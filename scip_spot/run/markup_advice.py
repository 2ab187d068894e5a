"""Saying that a drawing's markups were not searched."""

from collections import Counter
from collections.abc import Iterator, Sequence

from scip_spot.records import Advice, PageResult
from scip_spot.spotting.explain.advice import name_pages


def markup_advice(pages: Sequence[PageResult]) -> Iterator[Advice]:
    """One line for the run, or none."""
    if marked := [page for page in pages if page.markups]:
        kinds = Counter(kind for page in marked for kind in page.markups)
        counts = ", ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in kinds.most_common())
        cause = f"The markups on {name_pages(marked)} were not searched ({counts})."
        yield Advice(None, "markups", f"{cause} To count symbols in them, flatten them in a PDF program and run again.")
