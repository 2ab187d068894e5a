"""format-1/ holds a project as that format wrote it, with its drawing. It must go on opening, so never make it anew."""

import shutil
from pathlib import Path

import scip_spot
from scip_spot import Project


def test_a_project_of_format_1_opens_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "job"))
    project = Project("job.review")
    state = project.state()
    names = {symbol.id: symbol.name for symbol in state.symbols}
    assert {(names[item.symbol], item.status, item.decision, item.tag, item.zone) for item in state.items} == {
        ("pump", "match", None, "P1", None),
        ("pump", "rejected", "rejected", None, None),
        ("pump", "match", "accepted", "P9", "East"),
        ("valve", "match", None, "V2", None),
        ("valve", "match", "added", "V3", "East"),
    }
    assert [(zone.name, zone.sheet, zone.excluded) for zone in state.zones] == [
        ("the legend", 1, True),
        ("East", None, False),
    ]
    assert (state.threshold, state.symbols[0].examples[0].erased) == (0.6, ((1.0, ((40.0, 40.0),)),))
    assert scip_spot.find(project="job.review").counts() == {"pump": 2, "valve": 2}
    project.export_symbols("symbols")
    assert [example.to_scale for example in scip_spot.read_symbols("symbols").examples] == [True, False]
    project.redo()
    assert project.state().symbols[1].name == "cock"
    while project.state().undo:
        project.undo()
    assert project.state().symbols == project.state().zones == ()
