"""Results as JSON."""

import base64
import io
import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from scip_spot.records import Match, Ranking, Result, Variant
from scip_spot.reports.file_seal import sealed
from scip_spot.reports.omissions import omissions
from scip_spot.reports.rows import unmeasured
from scip_spot.takeoff import counts

FORMAT = 1


def write_result(result: Result, out: Path) -> None:
    """Write what `find` found."""
    counted, doubtful, matches = result.counts(), result.counts("doubtful"), result.matches
    symbols, quantities = [], result.quantities()
    for symbol in result.symbols:
        found = result.sizes_found(symbol.name)
        symbols.append(
            {
                "name": symbol.name,
                "count": counted[symbol.name],
                "doubtful": doubtful[symbol.name],
                **({"quantity": quantities[symbol.name]} if result.is_multiplied else {}),
                "sizes_searched": symbol.sizes and _rounded(symbol.sizes, 3),
                "sizes_found": found and _rounded(found, 3),
            }
        )
    pages = [
        {"file": page.file, "page": page.page, "searched": page.searched, "blank": page.blank}
        | {"sheet_number": page.sheet_number, "sheet_title": page.sheet_title}
        | ({"times": page.times} if result.is_multiplied else {})
        | ({"has_text": page.has_text} if page.searched else {})
        | ({"reason": page.reason} if page.reason else {})
        | ({"searched_for": page.searched_for} if page.searched_for else {})
        for page in result.pages
    ]
    summary = {"format": FORMAT, "symbols": symbols, "advice": list(map(asdict, result.advice)), "pages": pages}
    variants = [_variant(*each) for each in result.variant_counts().items()]
    write_json(summary | _takeoff(result) | {"variants": variants, "matches": list(map(match_fields, matches))}, out)


def write_rankings(rankings: Iterable[Ranking], out: Path) -> None:
    """Write what `rank` found."""
    write_json({"format": FORMAT, "rankings": [asdict(ranking) for ranking in rankings]}, out)


def write_json(document: dict[str, Any], out: Path) -> None:
    """Write any document as UTF-8 to `out`, a staged path. It may hold numpy numbers."""
    text = json.dumps(document | {"seal": ""}, indent=1, ensure_ascii=False, default=lambda number: number.item())
    # A file name that is not valid Unicode becomes a JSON escape.
    content = text.removesuffix('"\n}').encode(errors="backslashreplace")
    out.write_bytes(sealed(content) + b'"\n}\n')


def _takeoff(result: Result) -> dict[str, Any]:
    """The reports on tags and overlaps name matches by their places in "matches"."""
    places = {id(match): place for place, match in enumerate(result.matches)}
    repeated = counts.repeated_tags(result).items()
    return {
        "omissions": omissions(result),
        "by_zone": _shares("zone", counts.by_zone(result)),
        "zone_times": dict(result.zone_times),
        "overlaps": [{"matches": [[places[id(m)] for m in pair] for pair in each.pairs]} for each in result.overlaps],
        "excluded": _shares("zone", counts.excluded(result)),
        "by_tag": _shares("tag", counts.by_tag(result)),
        "by_text": _shares("text", counts.by_text(result)),
        "left_out_by_tag": len(counts.filtered(result)),
        "untagged": [places[id(match)] for match in counts.untagged(result)],
        "repeated_tags": [{"tag": tag, "matches": [places[id(each)] for each in users]} for tag, users in repeated],
    }


def _shares(key: str, shares: Iterable[counts.Share]) -> list[dict[str, Any]]:
    return [dict(zip((key, "symbol", "count", "doubtful"), share, strict=True)) for share in shares]


def _variant(variant: Variant, count: int) -> dict[str, Any]:
    return {"symbol": variant.symbol, "number": variant.number, "count": count, "picture": as_data_uri(variant.picture)}


def as_data_uri(picture: NDArray[Any]) -> str:
    """A grey or RGB picture as a PNG."""
    from PIL import Image

    png = io.BytesIO()
    Image.fromarray(picture).save(png, "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"


def match_fields(match: Match) -> dict[str, Any]:
    fields = vars(match) | {
        "score": round(float(match.score), 4),
        "box": _rounded(match.box, 2),
        "polygon": [_rounded(point, 2) for point in match.polygon],
        "rotation": round(float(match.rotation), 1) % 360,
        "scale": round(float(match.scale), 3),
        "visible": round(float(match.visible), 3),
    }
    if match.decision is None:
        del fields["decision"]
    return fields | dict.fromkeys(unmeasured(match))


def _rounded(values: Iterable[float], digits: int) -> list[float]:
    return [round(float(value), digits) for value in values]
