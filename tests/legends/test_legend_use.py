"""Legends saved as folders, and real ones."""

from pathlib import Path

import pymupdf
import pytest
from legend_sheets import Pen, draw_legend, outlet, troffer, valve

import scip_spot
from scip_spot.cli.main import main

ROOT = Path(__file__).parents[2]
ROWS = [("Gate valve", valve), ("Troffer 600/1200", troffer), ("Data outlet", outlet)]


def real(name):
    path = ROOT.parent / "shared/drawings/unlabelled" / name
    return path if path.exists() else pytest.skip(f"{name} is not beside the checkout")


def test_a_saved_legend_is_not_to_scale_and_gives_the_same_counts(tmp_path, capsys):
    sheet = draw_legend([*ROWS, ("Cold water", lambda pen: pen.line((-28, 0), (28, 0)))])
    file, folder = sheet.save(tmp_path / "legend.pdf"), tmp_path / "symbols"
    assert main(["legend", f"{file}@1:{','.join(map(str, sheet.box))}", "-o", str(folder)]) == 0
    listed = capsys.readouterr().out.splitlines()
    assert [name for name, _ in ROWS if any(name in line for line in listed)] == [name for name, _ in ROWS]
    assert any("Cold water" in line and "line style" in line for line in listed)

    small, plan = pymupdf.open(), pymupdf.open()
    page = small.new_page(width=200, height=110)
    for k, draw in enumerate([valve, troffer, outlet, valve, troffer, valve]):
        draw(Pen(page, 35 + k % 3 * 65, 30 + k // 3 * 50))
    large = plan.new_page(width=500, height=275)
    large.show_pdf_page(large.rect, small)
    plan.save(tmp_path / "plan.pdf")
    direct = scip_spot.find(tmp_path / "plan.pdf", legends=[scip_spot.read_legend(file, 1, sheet.box)], jobs=1)
    file = Path(file).rename(tmp_path / "renamed.pdf")
    examples = scip_spot.read_symbols(folder).examples
    assert not any(example.to_scale for example in examples)
    saved = scip_spot.find(tmp_path / "plan.pdf", examples, jobs=1)
    assert saved.matches == direct.matches
    assert not any(scip_spot.find(file, examples, jobs=1).counts().values())
    assert saved.counts() == direct.counts() == {"Gate valve": 3, "Troffer 600/1200": 2, "Data outlet": 1}


def test_the_example_legend():
    legend = scip_spot.read_legend(ROOT / "examples/office.pdf", 1, (985, 50, 1155, 380))
    assert [example.name for example in legend.examples][::3] == ["DUPLEX RECEPTACLE", "LED TROFFER", "DOOR"]


def test_a_real_ruled_legend():
    legend = scip_spot.read_legend(real("auditorium_conduit.pdf"), 1, (519, 104, 759, 704))
    names = [example.name for example in legend.examples]
    assert (len(set(names)), names[5], names[18]) == (20, "Tube light (TL)", "Central AC (AC)")
    assert [row.text for row in legend.skipped] == ["ICON Name"]


def test_real_valves_lose_their_long_leads():
    legend = scip_spot.read_legend(real("pid_with_legend.pdf"), 1, (220, 1100, 470, 1610))
    assert [example.name for example in legend.examples][:3] == ["闸阀", "球阀", "截止阀"]
    assert len(legend.examples) == 11 and all(18 < each.box[2] - each.box[0] < 32 for each in legend.examples)
