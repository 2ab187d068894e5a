"""Saved folders that have been edited or damaged."""

import json
import shutil

import numpy as np
import pytest
from legend_sheets import draw_legend, outlet, troffer

import scip_spot
from scip_spot.errors import UsageError
from scip_spot.spotting.prepare.origins import exemplar_from
from scip_spot.symbols import origins


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A legend's two rows, and a boxed example that has learnt from its twin."""
    root, sheet = tmp_path_factory.mktemp("saved"), draw_legend([("A light", troffer), ("Outlet", outlet)], "none")
    file = sheet.save(root / "legend.pdf")
    twins = draw_legend([("One", troffer), ("Two", troffer)], "none")
    x, y = twins.centres["One"]
    boxed = scip_spot.Example("Boxed", twins.save(root / "twins.pdf"), 1, (x - 15, y - 8, x + 15, y + 8))
    scip_spot.write_symbols(root / "legend", scip_spot.read_legend(file, 1, sheet.box).examples)
    scip_spot.write_symbols(root / "boxed", [boxed])
    return root


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved / "legend", tmp_path / "symbols")


def rewrite(folder, **changes):
    file = min(folder.glob("*.npz"))
    with np.load(file) as arrays:
        kept = {key: value for key, value in (dict(arrays) | changes).items() if value is not None}
    np.savez_compressed(file, **kept)


def edit(folder, change):
    content = json.loads((folder / "symbols.json").read_text())
    change(content)
    (folder / "symbols.json").write_text(json.dumps(content))


def test_a_symbol_taken_out_of_the_list_stays_out(folder):
    edit(folder, lambda content: content["symbols"].pop("Outlet"))
    shutil.copy(folder / "02-Outlet.png", folder / "mine.png")
    assert [example.name for example in scip_spot.read_symbols(folder).examples] == ["A light", "mine"]


def test_a_box_changed_in_one_list_alone_is_refused(folder):
    edit(folder, lambda content: content["symbols"].update(Outlet={"examples": ["02-Outlet.png@1:5,5,90,90"]}))
    with pytest.raises(UsageError, match="write the two alike"):
        scip_spot.read_symbols(folder)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "another version"),
        ({"format": None}, "another version"),
        ({"ink": np.zeros((200, 200, 3), np.uint8)}, "not as it was written"),
        ({"ink": np.zeros((200, 200))}, "not as it was written"),
        ({"box": [0, 0, np.nan, 9]}, "not as it was written"),
        ({"place": [1e300, 0]}, "not as it was written"),
        ({"place": 3}, "not as it was written"),
        ({"dpi": -1}, "not as it was written"),
        ({"home": None}, "not as it was written"),
        ({"more": np.array([{}])}, "not as it was written"),
        ({"more": np.zeros(2 << 20, np.uint8)}, "unpacks to over 1 MB"),
    ],
)
def test_a_bad_origin_is_refused(folder, monkeypatch, changes, message):
    monkeypatch.setattr(origins, "MOST_BYTES", 1 << 20)
    rewrite(folder, **changes)
    with pytest.raises(UsageError, match=message):
        scip_spot.read_symbols(folder)


def test_a_cut_off_origin_is_refused_and_a_foreign_file_ignored(folder):
    file = min(folder.glob("*.npz"))
    file.write_bytes(file.read_bytes()[:300])
    with pytest.raises(UsageError, match="not as it was written"):
        scip_spot.read_symbols(folder)
    np.savez(file, weights=np.ones(3))
    assert [example.origin is None for example in scip_spot.read_symbols(folder).examples] == [True, False]


@pytest.mark.parametrize("name", ["poses", "offsets", "overruns", "extras", "tones", "sizes", "scores"])
@pytest.mark.parametrize("spoil", [lambda a: a[..., 1:], lambda a: a.astype(np.int64), lambda a: a * np.nan])
def test_what_was_learnt_is_dropped_unless_it_suits_the_template(saved, name, spoil):
    (example,) = scip_spot.read_symbols(saved / "boxed").examples
    assert len(exemplar_from(example, example.origin, "").references.scores) == 1
    example.origin.learnt[name] = spoil(example.origin.learnt[name])
    assert exemplar_from(example, example.origin, "").references is None
