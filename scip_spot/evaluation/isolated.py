"""A labelled set of isolated symbols, and the paper's way to score rankings of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from scip_spot.drawings.files import list_drawings
from scip_spot.drawings.formats import EXAMPLE_SUFFIXES
from scip_spot.errors import UsageError
from scip_spot.evaluation.figures import CutOff, RankFigures
from scip_spot.evaluation.places import Place, composed, spelling
from scip_spot.records import Ranking

COLLECTION = "collection"
QUERY_FOLDERS = ("models", "incomplete")


@dataclass(frozen=True)
class IsolatedSet:
    """The label of each file of the collection, and the files of each folder of queries, each named by its label."""

    labels: Mapping[str, str]
    queries: Mapping[str, Sequence[str]]


def is_isolated(truth: Place) -> bool:
    """Whether a truth.json maps file names to labels, where that of a set of drawings holds lists and objects."""
    values = [place.value for place in truth.entries().values()]
    has_collection = (truth.file.parent / COLLECTION).is_dir()
    return "documents" not in truth.value and (has_collection or {type(value) for value in values} == {str})


def read_isolated(truth: Place, query_folders: Sequence[str]) -> IsolatedSet:
    """With no `query_folders`, those of the usual ones that the set has."""
    root, entries = truth.file.parent, truth.entries()
    files = {composed(Path(file).name): file for file in _pictures(root / COLLECTION)}
    for name, place in entries.items():
        if name not in files:
            raise place.fault(f"names no picture in {root / COLLECTION}", "correct or remove the entry")
    if unlabelled := [name for name in files if name not in entries]:
        raise truth.fault(f"has no label for {files[unlabelled[0]]}", f"add {unlabelled[0]!r}, or move the picture")
    labels = {file: entries[name].name() for name, file in files.items()}
    chosen = query_folders or [name for name in QUERY_FOLDERS if (root / name).is_dir()] or QUERY_FOLDERS[:1]
    queries = {name: _pictures(root / name) for name in chosen}
    known = set(labels.values())
    for folder in queries.values():
        stems: dict[str, str] = {}
        for file in folder:
            if (label := _label_of(file)) not in known:
                raise truth.fault(f"gives no picture the label {label!r} of the query {file}", "name it by its label")
            if stems.setdefault(label, file) != file:
                raise UsageError(f"{stems[label]} and {file} are queries for one label; move one to another folder")
        spellings = {spelling(label): label for label in stems}
        for place in entries.values():
            if place.name() not in stems and (meant := spellings.get(spelling(place.value))):
                raise place.fault(f"has the unknown label {place.value!r}", f"write {meant!r}")
    return IsolatedSet(labels, queries)


def unasked_labels(isolated: IsolatedSet) -> list[str]:
    """Labels that no query bears. Their pictures can only be wrong results."""
    asked = {_label_of(file) for folder in isolated.queries.values() for file in folder}
    return sorted(set(isolated.labels.values()) - asked)


def score_rankings(isolated: IsolatedSet, rankings: Sequence[Ranking]) -> RankFigures:
    """Precision and recall after each number of results, averaged over the queries."""
    relevant = Counter(isolated.labels.values())
    curves = {}
    for ranking in rankings:
        label, right, curve = _label_of(ranking.query), 0, []
        for taken, ranked in enumerate(ranking.results, 1):
            right += isolated.labels[ranked.file] == label
            curve.append(CutOff(taken, right / taken, right / relevant[label]))
        curves[label] = tuple(curve)
    means = (
        CutOff(cuts[0].at, fmean(cut.precision for cut in cuts), fmean(cut.recall for cut in cuts))
        for cuts in zip(*curves.values(), strict=True)
    )
    return RankFigures(tuple(means), curves)


def _label_of(query: str) -> str:
    return composed(Path(query).stem)


def _pictures(folder: Path) -> list[str]:
    if not folder.is_dir():
        raise UsageError(f"there is no folder {folder}; an isolated set has {COLLECTION}/ and folders of queries")
    return list_drawings([folder], EXAMPLE_SUFFIXES)[0]
