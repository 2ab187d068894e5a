"""The Python API: arrays and paths in, frozen records out."""

import dataclasses
import gc
import re
import weakref
from pathlib import Path

import cv2
import numpy as np
import pymupdf
import pytest

import scip_spot
from scip_spot import Example, Output, Settings, UsageError
from scip_spot.spotting.spotter import Spotter

ROOT = Path(__file__).parent.parent
FLAG = np.array([(0, 60), (0, 0), (48, 16), (0, 32), (0, 60), (28, 60), (28, 46)])
BOX = (34, 34, 94, 106)


def drawing(*places):
    image = np.full((300, 400), 255, np.uint8)
    cv2.polylines(image, [FLAG + place for place in places], False, 0, 2, cv2.LINE_AA)
    return image


def test_arrays_in_frozen_records_out_and_nothing_printed_or_written(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    first, second = drawing((40, 40), (250, 180)), drawing((120, 100))
    steps = []
    result = scip_spot.find([first, second], [Example("flag", first, box=BOX)], progress=steps.append)
    assert sorted(match.file for match in result.matches) == ["array-1", "array-1", "array-2"]
    assert result.counts() == {"flag": 3}
    assert [(step.done, step.total) for step in steps][-1] == (2, 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.matches[0].score = 1
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_an_array_can_be_written_as_an_annotated_pdf(tmp_path):
    image = drawing((40, 40), (250, 180))
    scip_spot.find(image, [Example("flag", image, box=BOX)], output=Output(pdf=tmp_path / "out.pdf"))
    with pymupdf.open(tmp_path / "out.pdf") as document:
        assert len(document[0].annot_xrefs()) == 2


def test_an_examples_page_is_read_once_and_no_page_outlives_its_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abc":
        cv2.imwrite(f"{name}.png", drawing((40, 40)))
    prepared, seen, alive = [], [], []

    def prepare(self, examples, *_):
        prepared.extend(weakref.ref(page) for _, page in examples)
        return ()

    def search(self, described, symbols, *_):
        page = described.page
        gc.collect()
        alive.append([earlier() is not None for earlier in seen])
        seen.append(weakref.ref(page))
        assert [example() is page for example in prepared] == [page.file == "b.png"] * 2
        return scip_spot.PageResult(page.file, page.number, True)

    monkeypatch.setattr(Spotter, "prepare", prepare)
    monkeypatch.setattr(Spotter, "search", search)
    scip_spot.find(["a.png", "b.png", "c.png"], [Example("x", tmp_path / "b.png", box=BOX), Example("y", "./b.png")])
    assert alive == [[], [False], [False, False]]


def test_an_interrupted_search_writes_nothing(tmp_path):
    def interrupt(step):
        if step.done == step.total:
            raise KeyboardInterrupt

    image = drawing((40, 40))
    with pytest.raises(KeyboardInterrupt):
        scip_spot.find(
            image, [Example("flag", image, box=BOX)], output=Output(pdf=f"{tmp_path}/new/"), progress=interrupt
        )
    assert not list(tmp_path.iterdir())


def test_rank_takes_arrays():
    flag = drawing((40, 40))
    ring = cv2.circle(drawing(), (200, 150), 40, 0, 2)
    (ranking,) = scip_spot.rank(flag, [ring, np.rot90(flag)], top=1)
    assert [ranked.file for ranked in ranking.results] == ["array-2"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scip_spot.find([], [Example("a", drawing())]), "no drawing"),
        (lambda: scip_spot.find(drawing(), []), "no symbol"),
        (lambda: scip_spot.find(drawing(), [Example("a", drawing())], pages=[]), "no page"),
        (lambda: scip_spot.find(drawing(), [Example("a", drawing())], pages=[0]), "page 0"),
        (lambda: scip_spot.find(drawing(), [Example("a", drawing(), box=(0, 0, np.nan, 9))]), "x0 < x1"),
        (lambda: scip_spot.find(drawing(), [Example("a", drawing(), size_mm=0)]), "millimetres"),
        (lambda: scip_spot.rank(drawing(), drawing(), top=0), "1 or more"),
        (lambda: Settings(sizes=(0, 1)), "above 0"),
        (lambda: Settings(preset="fast"), "paper"),
    ],
)
def test_a_wrong_request_is_a_usage_error(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_the_documented_call_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1]
    exec(code.replace('"examples/', f'"{ROOT.as_posix()}/examples/'), {})
    assert "smoke match" in capsys.readouterr().out
    assert Path("marked.pdf").exists()
