import json
from dataclasses import replace

import numpy as np

from scip_spot.records import Advice, Match, PageResult, Ranked, Ranking, Result, SymbolResult
from scip_spot.reports.json import write_rankings, write_result


def test_result(tmp_path):
    polygon = ((0, 0), (9.004, 0), (9, 9))
    match = Match("é.pdf", 1, "door", "match", np.float32(0.97), (0, 0, 9, 9), polygon, 359.99, 1.5, np.True_, 0.8)
    symbols = tuple(SymbolResult(name, (0.5, 2), np.zeros((1, 1))) for name in ("door", "sink"))
    page = PageResult("é.pdf", 1, True, (match, replace(match, status="doubtful", scale=2)))
    write_result(Result(symbols, (page,), (Advice("sink", "nothing_found", "Nothing."),)), tmp_path / "out.json")
    written = json.loads((tmp_path / "out.json").read_bytes())
    assert written["format"] == 1
    page = {"file": "é.pdf", "page": 1, "searched": True, "blank": False, "has_text": False}
    assert written["pages"] == [page | {"sheet_number": None, "sheet_title": None}]
    assert written["advice"] == [{"symbol": "sink", "kind": "nothing_found", "message": "Nothing."}]
    assert written["symbols"] == [
        {"name": "door", "count": 1, "doubtful": 1, "sizes_searched": [0.5, 2], "sizes_found": [1.5, 1.5]},
        {"name": "sink", "count": 0, "doubtful": 0, "sizes_searched": [0.5, 2], "sizes_found": None},
    ]
    assert written["matches"][0] == {
        "file": "é.pdf",
        "page": 1,
        "symbol": "door",
        "status": "match",
        "score": 0.97,
        "box": [0, 0, 9, 9],
        "polygon": [[0, 0], [9, 0], [9, 9]],
        "rotation": 0,
        "scale": 1.5,
        "mirrored": True,
        "visible": 0.8,
        "example": 1,
        "tag": None,
        "zone": None,
        "variant": None,
        "texts": [],
    }


def test_rankings_with_a_file_name_that_is_not_unicode(tmp_path):
    write_rankings([Ranking("door.png", (Ranked("\udce9.png", 0.5),))], tmp_path / "out.json")
    written = json.loads((tmp_path / "out.json").read_bytes())
    assert written["format"] == 1
    assert written["rankings"] == [{"query": "door.png", "results": [{"file": "\udce9.png", "score": 0.5}]}]
