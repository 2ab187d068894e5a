"""What a discovery writes: a folder of symbols, and JSON."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from scip_spot.discovery.records import Discovery, Group
from scip_spot.drawings.inputs import Input
from scip_spot.errors import OutputError
from scip_spot.records import Example
from scip_spot.reports.delivery import Delivery
from scip_spot.reports.json import FORMAT, as_data_uri, match_fields, write_json
from scip_spot.reports.protection import say_unencrypted
from scip_spot.spotting.prepare.exemplars import Exemplar
from scip_spot.spotting.prepare.origins import origin_of
from scip_spot.symbols.cutouts import cutout_of
from scip_spot.symbols.folder import check_new_folder, write_folder


class DiscoveryFiles:
    """Both are checked before the work."""

    def __init__(
        self,
        folder: str | os.PathLike[str] | None,
        json: str | os.PathLike[str] | None,
        inputs: Sequence[Input],
        force: bool,
    ) -> None:
        self._folder, self._json, self._inputs = folder, json, inputs
        if folder is not None:
            check_new_folder(Path(folder))
        self._delivery = Delivery([] if json is None else [json], [holder.source for holder in inputs], force)

    def write(self, discovery: Discovery, exemplars: Sequence[Exemplar], notice: Callable[[str], None]) -> None:
        """`exemplars` are those of the groups' examples, in order."""
        delivery = self._delivery
        if self._folder is not None and discovery.groups:
            examples = (each for group in discovery.groups for each in (group.example, *group.further_examples))
            pairs = zip(examples, exemplars, strict=True)
            try:
                write_folder(Path(self._folder), [(a.name, cutout_of(a, b), origin_of(a, b)) for a, b in pairs])
                delivery.written[Path(self._folder)] = Path(self._folder)
            except OutputError as error:
                delivery.failures.append(str(error))
        with delivery:
            if self._json is not None:
                delivery.attempt(self._json, partial(write_json, _document(discovery)))
        try:
            delivery.report(discovery, notice)
        finally:
            say_unencrypted(delivery.written.values(), self._inputs, notice)


def _document(discovery: Discovery) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "pages": [
            {key: getattr(page, key) for key in ("file", "page", "searched", "reason")} for page in discovery.pages
        ],
        "unmatched_rows": [{"name": row.name, **_place(row)} for row in discovery.unmatched_rows],
        "stray_tags": [
            {"tag": each.text.words, "file": each.file, "page": each.page, "box": each.text.box}
            for each in discovery.stray_tags
        ],
        "groups": list(map(_group, discovery.groups)),
    }


def _group(group: Group) -> dict[str, Any]:
    return {
        "name": group.name,
        "in_legend": group.in_legend,
        "count": len(group.matches),
        "example": _place(group.example),
        "further_examples": list(map(_place, group.further_examples)),
        "picture": as_data_uri(group.picture),
        "matches": list(map(match_fields, group.matches)),
    }


def _place(example: Example) -> dict[str, Any]:
    file = os.fspath(example.source) if isinstance(example.source, str | os.PathLike) else None
    return {"file": file, "page": example.page, "box": example.box}
