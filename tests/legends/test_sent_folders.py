"""Folders of symbols as people type them, and as other systems hand them over."""

import json
import unicodedata

import numpy as np
import pytest
from PIL import Image, ImageDraw

import scip_spot
from scip_spot import Example, UsageError

COMPOSED, SPLIT = (unicodedata.normalize(form, "Tür") for form in ("NFC", "NFD"))


def sent(folder, files, manifest=None, name="symbols.json", encoding="utf-8"):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    if manifest:
        (folder / name).write_text(json.dumps(manifest, ensure_ascii=False), encoding)
    return scip_spot.read_symbols(folder)


@pytest.mark.parametrize(
    ("file", "written"),
    [
        ("doors/a.png", "doors\\a.png"),
        ("Doors/A.PNG", ".\\doors\\a.png"),
        ("a.png", " a.png "),
        ("A.png", "a.PNG @1:0,0,5,5 "),
        ("a@2x.png", "A@2X.png"),
        (f"{SPLIT}.png", f"{COMPOSED}.png"),
        (f"{COMPOSED}/a.png", f"{SPLIT.upper()}\\a.png@1"),
    ],
)
def test_a_listed_file_is_found_and_not_read_twice(tmp_path, file, written):
    (example,) = sent(tmp_path, [file], {"symbols": {"Door": {"examples": [written]}}}).examples
    assert example.name == "Door" and (tmp_path / file).samefile(example.source)


@pytest.mark.parametrize("name", ["Symbols.json", "SYMBOLS.JSON"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_the_list_as_windows_saves_it(tmp_path, name, encoding):
    folder = sent(
        tmp_path, ["a.png", f"{SPLIT} .svg"], {"symbols": {f" {SPLIT}": {"examples": ["a.png"]}}}, name, encoding
    )
    assert [example.name for example in folder.examples] == [COMPOSED] * 2


def test_an_unscaled_box_is_known_in_another_spelling(tmp_path):
    manifest = {"symbols": {"a": {"examples": ["x\\a.png@1:0, 0, 5, 5"]}}, "not_to_scale": ["x/A.png@1:0,0,5,5"]}
    assert not sent(tmp_path, ["x/a.png"], manifest).examples[0].to_scale


def test_a_name_that_fits_two_files_is_refused_unless_it_is_exact(tmp_path):
    if len(sent(tmp_path, ["ab.png", "AB.png"]).examples) < 2:
        pytest.skip("this disk ignores capitals")
    assert sent(tmp_path, [], {"not": ["AB.png"]}).look_alikes[0].source == str(tmp_path / "AB.png")
    with pytest.raises(UsageError, match=r"both 'AB.png' and 'ab.png'"):
        sent(tmp_path, [], {"not": ["Ab.png"]})
    with pytest.raises(UsageError, match=r"both 'Symbols.json' and 'symbols.json'"):
        sent(tmp_path, [], {"not": []}, "Symbols.json")


def test_spellings_of_one_name_are_one_count():
    sheet = Image.new("L", (400, 100), 255)
    for x in (20, 150, 280):
        ImageDraw.Draw(sheet).line([(x, 20), (x + 60, 80), (x + 60, 20), (x, 80), (x, 20), (x + 40, 20)], 0, 3)
    drawing, notices = np.asarray(sheet), []
    names = {15: f"{COMPOSED} 1 ", 145: f"{SPLIT.upper()}  1"}
    examples = [Example(name, drawing, 1, (x, 15, x + 70, 85)) for x, name in names.items()]
    assert scip_spot.find(drawing, examples, jobs=1, notice=notices.append).counts() == {f"{COMPOSED} 1": 3}
    assert any("as one symbol" in notice for notice in notices)
