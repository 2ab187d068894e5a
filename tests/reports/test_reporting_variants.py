"""Variants in the terminal, the JSON and the marks."""

import base64
import io
import json
import shlex
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from reporting import drawing, found, listed, write

from scip_spot import Variant
from scip_spot.cli.symbols import parse_symbol
from scip_spot.cli.text_pictures import text_picture
from scip_spot.cli.variants import show_variants

# A red L.
PICTURE = np.full((60, 60, 3), 255, np.uint8)
PICTURE[5:55, 5:13] = PICTURE[47:55, 5:55] = (200, 0, 0)


def with_variants(file, sizes, name="door"):
    """One counted match, and variants with so many matches each."""
    numbers = [number for number, size in enumerate(sizes, 1) for _ in range(size)]
    result = found(file, (name, 1, 10), *((name, 2, 40 + k, "doubtful") for k in range(len(numbers))), symbols=[name])
    first, second = result.pages
    matches = tuple(replace(match, variant=number) for match, number in zip(second.matches, numbers, strict=True))
    variants = tuple(Variant(name, number, PICTURE, PICTURE[..., 1] == 0, 1) for number in range(1, len(sizes) + 1))
    return replace(result, pages=(first, replace(second, matches=matches)), variants=variants)


def shown(result, monkeypatch, encoding="utf-8"):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), encoding))
    show_variants(result, is_project=False)
    return pipe.getvalue().decode(encoding)


def test_the_json_and_the_marks_name_each_variant(tmp_path):
    result = with_variants(drawing(tmp_path / "plan.pdf"), [2, 0, 1])
    write(result, json=tmp_path / "out.json", pdf=tmp_path / "out.pdf")
    written = json.loads((tmp_path / "out.json").read_bytes())
    assert [match["variant"] for match in written["matches"]] == [None, 1, 1, 3]
    assert [(each["symbol"], each["number"], each["count"]) for each in written["variants"]] == [
        ("door", 1, 2),
        ("door", 3, 1),
    ]
    png = base64.b64decode(written["variants"][0]["picture"].removeprefix("data:image/png;base64,"), validate=True)
    assert np.array_equal(Image.open(io.BytesIO(png)), PICTURE)
    subjects = [subject for _, subject, _ in listed(tmp_path / "out.pdf")]
    assert subjects == ["door", "door (variant 1)", "door (variant 1)", "door (variant 3)"]


def test_the_flag_can_be_pasted(tmp_path, monkeypatch):
    file = drawing(tmp_path / "it's a plan.pdf")
    line = shown(with_variants(file, [1], "[b]$door"), monkeypatch).splitlines()[-1]
    _, value = shlex.split(line[line.index("--symbol") :])
    example = parse_symbol(value)
    assert (example.name, example.source, example.page) == ("[b]$door variant 1", str(file), 2)
    assert example.box == pytest.approx((35.2, 25.2, 64.9, 74.8))


def test_many_groups_are_cut_to_the_largest(monkeypatch):
    lines = shown(with_variants("plan.pdf", range(1, 31)), monkeypatch).splitlines()
    assert [line.split()[4] for line in lines if "--symbol" in line] == [f"x{size}" for size in range(30, 22, -1)]
    assert "22 more, with 253 in all" in lines[-1]
    assert len(lines) <= 30


def test_nothing_is_said_where_there_is_none(monkeypatch):
    assert shown(with_variants("plan.pdf", [0]), monkeypatch) == ""


@pytest.mark.parametrize(("encoding", "ink"), [("utf-8", "⣿"), ("utf-16", "⣿"), ("ascii", "#"), ("cp1252", "#")])
def test_the_picture_suits_the_encoding(monkeypatch, encoding, ink):
    lines = text_picture(PICTURE, encoding)
    assert (lines[2][1], lines[2][12], lines[-1][12] == " ") == (ink, " ", False)
    assert lines[2].rstrip() in shown(with_variants("plan.pdf", [1], "Ω"), monkeypatch, encoding)


@pytest.mark.parametrize("tone", [0, 255])
def test_a_picture_of_any_shape_fits(tone):
    assert [len(line) for line in text_picture(np.full((1, 900, 3), tone, np.uint8), "utf-8")] == [16] * 8
