"""The marks that an earlier run left on a page: which are replaced, and which a person has made their own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pymupdf
from pymupdf import mupdf

from scip_spot.records import Box
from scip_spot.reports.count_groups import group, is_count
from scip_spot.reports.mark import AUTHOR, Mark, fingerprint, id_prefix
from scip_spot.reports.pdf_objects import numbers_at, text_at

_SAME_PLACE = 0.5  # intersection over union


def remove_untouched(
    document: pymupdf.Document, annotations: Sequence[mupdf.PdfObj], symbols: Iterable[str], region: Box | None
) -> list[mupdf.PdfObj]:
    """A page's annotations without our marks of those symbols, except for the edited and the answered.

    `region`, in PDF space, is the part of the page that was searched.
    """
    prefixes = tuple(map(id_prefix, symbols))
    answered = {_target(each, "IRT") for each in annotations if not _is_our_count(each)}
    removed = {
        mupdf.pdf_to_num(each)
        for each in annotations
        if (region is None or _is_centred_in(region, each))
        and text_at(each, "NM").startswith(prefixes)
        and mupdf.pdf_to_num(each) not in answered
        and _is_unedited(each)
    } - {0}
    # A viewer may have given a mark a pop-up window, which goes with it.
    kept = [each for each in annotations if not removed & {mupdf.pdf_to_num(each), _target(each, "Parent")}]
    counts = defaultdict(list)
    for each in filter(_is_our_count, annotations):
        counts[_target(each, "IRT") or mupdf.pdf_to_num(each)].append(each)
    for members in counts.values():
        left = [each for each in members if mupdf.pdf_to_num(each) not in removed]
        if len(left) < len(members):
            group(document, left)
    return kept


def not_yet_marked(marks: Iterable[Mark], annotations: Iterable[mupdf.PdfObj]) -> list[Mark]:
    """Leave out each mark whose place has a kept mark of its symbol, or that occurrence would count twice."""
    taken = defaultdict(list)
    for each in annotations:
        if len(rect := numbers_at(each, "Rect")) == 4:
            taken[text_at(each, "NM").rsplit("-", 2)[0]].append(rect)
    return [
        mark for mark in marks if not any(_is_same_place(mark.rect, rect) for rect in taken[mark.id.rsplit("-", 2)[0]])
    ]


def _is_centred_in(region: Box, annotation: mupdf.PdfObj) -> bool:
    rect = mupdf.pdf_to_rect(mupdf.pdf_dict_gets(annotation, "Rect"))
    return bool(region[0] <= (rect.x0 + rect.x1) / 2 <= region[2] and region[1] <= (rect.y0 + rect.y1) / 2 <= region[3])


def _is_same_place(a: Sequence[float], b: Sequence[float]) -> bool:
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared > _SAME_PLACE * (sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in (a, b)) - shared)


def _is_unedited(annotation: mupdf.PdfObj) -> bool:
    texts = [text_at(annotation, key) for key in ("T", "Subj", "Label", "Contents", "M")]
    values = [value for key in ("Vertices", "Rect", "C", "IC") for value in numbers_at(annotation, key)]
    values += [mupdf.pdf_to_real(mupdf.pdf_dict_getp(annotation, path)) for path in ("BS/W", "F")]
    values.append(mupdf.pdf_dict_get_real_default(annotation, mupdf.PDF_ENUM_NAME_CA, 1))
    return text_at(annotation, "NM").endswith(fingerprint(texts, values))


def _is_our_count(annotation: mupdf.PdfObj) -> bool:
    return is_count(annotation) and text_at(annotation, "NM").startswith(f"{AUTHOR}-")


def _target(annotation: mupdf.PdfObj, key: str) -> int:
    """The number of the object that the key refers to, or 0."""
    return int(mupdf.pdf_to_num(mupdf.pdf_dict_gets(annotation, key)))
