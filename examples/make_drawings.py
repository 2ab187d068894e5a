"""Draw the example set: three electrical floor plans, their symbols, and the truth about where they are.

Run `python examples/make_drawings.py`. It is seeded, so it always draws the same set.
"""

import json
import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pymupdf
import shapely
from devices import DEVICES, arc, rectangle
from sheet import BLACK, GREY, WHITE, Sheet

HERE = Path(__file__).parent
A3 = (1191, 842)
WEST, EAST, NORTH, SOUTH = 110, 920, 130, 700
CORRIDOR = (380, 450)
PT_PER_METRE = 28.35
FLOORS = ("GROUND FLOOR", "FIRST FLOOR", "SECOND FLOOR")
ROOMS = ("OFFICE", "OFFICE", "MEETING", "STUDIO", "RECORDS", "WORKROOM", "TRAINING", "STAFF ROOM")
NOTES = (
    "1. MOUNT RECEPTACLES 450 ABOVE FLOOR.",
    "2. RUN ALL WIRING IN CONDUIT.",
    "3. NUMBERS AT DEVICES ARE CIRCUITS.",
    "4. DO NOT SCALE FROM THIS DRAWING.",
    "K1  COORDINATE WITH DUCTWORK.",
    "K2  COORDINATE WITH JOINERY.",
)


def draw_frame(sheet: Sheet, floor: str) -> None:
    """The border, the notes and the title block."""
    sheet.line(rectangle(25, 25, 1166, 817), 1.4)
    sheet.line([(990, 25), (990, 817)], 1)
    sheet.text(1000, 420, "GENERAL NOTES", 9, bold=True)
    for row, note in enumerate(NOTES):
        sheet.text(1000, 438 + 13 * row, note, 6.5)
    block = (
        ("PROJECT", "SAMPLE OFFICE BUILDING"),
        ("TITLE", f"{floor} ELECTRICAL"),
        ("SCALE", "1:100 AT A3"),
        ("STATUS", "NOT FOR CONSTRUCTION"),
        ("SHEET", f"E-10{sheet.number}"),
    )
    for row, (label, value) in enumerate(block):
        y = 617 + 40 * row
        sheet.line([(990, y), (1166, y)], 0.7)
        sheet.text(998, y + 11, label, 5.5)
        sheet.text(998, y + 29, value, 18 if label == "SHEET" else 9.5, bold=True)
    sheet.text(WEST, 765, f"{floor} PLAN: POWER, LIGHTING AND FIRE ALARM", 12, bold=True)
    sheet.line([(WEST, 771), (WEST + 400, 771)], 1.2)


def draw_legend(sheet: Sheet) -> None:
    sheet.text(1000, 52, "LEGEND", 9, bold=True)
    for row, (key, device) in enumerate(DEVICES.items()):
        top = 60 + 44 * row
        sheet.line(rectangle(1000, top, 1056, top + 44))
        sheet.line(rectangle(1056, top, 1156, top + 44))
        heights = np.vstack([np.asarray(line) for line in device.lines])[:, 1]
        sheet.place(key, 1028, top + 22 - (heights.min() + heights.max()) / 2, condition="legend")
        sheet.text(1062, top + 24.5, device.name.upper(), 7)


def draw_grid(sheet: Sheet) -> None:
    columns = np.linspace(WEST, EAST, 6).tolist()
    for number, x in enumerate(columns, 1):
        sheet.line([(x, 71), (x, NORTH - 8)], 0.3, GREY, dashes="10 2 2 2")
        sheet.bubble(x, 60, str(number))
        sheet.line([(x - 3, 95), (x + 3, 89)], 0.8)
    sheet.line([(WEST, 92), (EAST, 92)], 0.3)
    for left, right in pairwise(columns):
        sheet.text((left + right) / 2, 89, f"{round((right - left) / PT_PER_METRE * 1000, -1):.0f}", centred=True)
    for letter, y in zip("ABCD", (NORTH, *CORRIDOR, SOUTH), strict=True):
        sheet.line([(66, y), (WEST - 8, y)], 0.3, GREY, dashes="10 2 2 2")
        sheet.bubble(55, y, letter)


def draw_room(sheet: Sheet, rng: random.Random, left: float, right: float, north: bool, number: int) -> shapely.Polygon:
    """Furnish and wire one room, and return the opening for its door."""
    inner, outer, inward = (CORRIDOR[0], NORTH, -1) if north else (CORRIDOR[1], SOUTH, 1)
    middle = (left + right) / 2

    def at(depth: float) -> float:
        """The y that lies this far into the room from the corridor."""
        return inner + inward * depth

    hinged_left = rng.random() < 0.5
    door_x = left + 28 if hinged_left else right - 28
    sheet.place("door", door_x, at(2.5), 0 if north else 180, mirrored=hinged_left != north)
    label_x = middle + (16 if hinged_left else -16)
    sheet.text(label_x, at(30), rng.choice(ROOMS), 8, bold=True, centred=True)
    area = (right - left) * abs(outer - inner) / PT_PER_METRE**2
    sheet.text(label_x, at(30) + 10, f"{number}   {area:.1f} m²", 6.5, centred=True)

    desk_x = middle + rng.uniform(-14, 14)
    sheet.line(rectangle(desk_x - 24, at(208), desk_x + 24, at(228)), 0.3, GREY)
    sheet.line(arc(desk_x, at(199), 7), 0.3, GREY)

    kind = rng.choice(("troffer", "troffer", "downlight"))
    turn = rng.choice((0, 90, 30)) if kind == "troffer" else 0
    mirrored = kind == "troffer" and rng.random() < 0.3
    columns = (middle - 32, middle + 32) if right - left > 155 else (middle,)
    lights = [(x, at(depth)) for k, x in enumerate(columns) for depth in (82, 160)[:: -1 if k else 1]]
    hidden = rng.randrange(3 * len(lights))
    for (x0, y0), (x1, y1) in pairwise(lights):
        step_x, step_y = 9 * np.sign(x1 - x0), 6 * np.sign(y1 - y0)
        sheet.wire((x0 + step_x, y0 + step_y), (x1 - step_x, y1 - step_y))
    for k, (x, y) in enumerate(lights):
        sheet.place(kind, x, y, turn, mirrored, condition="hidden" if k == hidden else "clear")
        if k == hidden:
            sheet.keynote(x + (5 if kind == "troffer" else 2), y + 2, "K1")
        else:
            sheet.text(x + 12, y - 17 if turn else y - 11, f"L{sheet.number}-{number % 100}", 5)
    sheet.place("smoke", middle + (0 if len(columns) > 1 else 26), at(121), rng.choice((0, 0, 90)), condition="clear")

    for wall_x, rotation, side in ((left + 2.5, 90, 1), (right - 2.5, 270, -1)):
        near, far = at(rng.uniform(52, 66)), at(rng.uniform(188, 204))
        covered = rng.random() < 0.15
        sheet.place("receptacle", wall_x, near, rotation, condition="clear")
        sheet.place("receptacle", wall_x, far, rotation, condition="hidden" if covered else "clear")
        ends = [(wall_x + side * 10, near + inward * 5.5), (wall_x + side * 10, far - inward * 5.5)]
        sheet.wire(*(ends if side == inward else ends[::-1]))
        sheet.text(wall_x + side * 22, near + 2, str(rng.randrange(1, 42)), 5.5, centred=True)
        if covered:
            sheet.keynote(wall_x + side * 21 - 10, far + 1, "K2")
        if rng.random() < 0.6:
            sheet.place("data", wall_x, far + inward * 27, rotation, rng.random() < 0.4, condition="clear")
    return shapely.box(door_x - 13, inner - 4, door_x + 13, inner + 4)


def draw_corridor(sheet: Sheet, rng: random.Random, partitions: list[float]) -> None:
    y = sum(CORRIDOR) / 2
    lights = np.linspace(WEST + 50, EAST - 50, 8).tolist()
    for x in lights:
        sheet.place("downlight", x, y, condition="clear")
    for left, right in pairwise(lights):
        sheet.wire((left + 5.5, y), (right - 5.5, y))
    sheet.text(sum(lights[3:5]) / 2, y + 14, "CORRIDOR", 8, bold=True, centred=True)
    for x in rng.sample(partitions, 2):
        sheet.place("horn", x, CORRIDOR[1] - 2.5, condition="clear")
    sheet.place("horn", WEST + 4, y, 90, condition="clear")
    sheet.place("horn", EAST - 4, y, 270, condition="clear")


def draw_plan(sheet: Sheet, rng: random.Random) -> None:
    walls = [shapely.LineString([(WEST, y), (EAST, y)]).buffer(2.5, cap_style="flat") for y in CORRIDOR]
    doors: list[shapely.Polygon] = []
    windows = []
    for north, ends in ((True, (NORTH, CORRIDOR[0])), (False, (CORRIDOR[1], SOUTH))):
        partitions = [x + rng.uniform(-22, 22) for x in np.linspace(WEST, EAST, 6).tolist()[1:-1]]
        walls += [shapely.box(x - 2.5, ends[0], x + 2.5, ends[1]) for x in partitions]
        for left, right in pairwise([WEST + 1.5, *partitions, EAST - 1.5]):
            doors.append(draw_room(sheet, rng, left, right, north, 100 * sheet.number + len(doors) + 1))
            windows.append(((left + right) / 2, NORTH if north else SOUTH))
    draw_corridor(sheet, rng, partitions)

    walls.append(shapely.box(WEST, NORTH, EAST, SOUTH).exterior.buffer(4, join_style="mitre"))
    solid = shapely.union_all(walls).difference(shapely.union_all(doors))
    for ring in shapely.get_rings(shapely.get_parts(solid)):
        sheet.line(ring.coords, 0.9)
    for x, y in windows:
        sheet.line(rectangle(x - 36, y - 4, x + 36, y + 4), 0.5, BLACK, WHITE)
        sheet.line(rectangle(x - 36, y - 1, x + 36, y + 1), 0.3)


def save_symbols(folder: Path) -> None:
    """One picture a symbol, and the symbols.json that gives each its full name."""
    folder.mkdir(exist_ok=True)
    for key in DEVICES:
        with pymupdf.open() as document:
            sheet = Sheet(document, 100, 100)
            sheet.place(key, 50, 50)
            sheet.finish()
            clip = pymupdf.Rect(sheet.instances[0]["box"]) + pymupdf.Rect(-2, -2, 2, 2)
            sheet.page.get_pixmap(dpi=600, clip=clip, colorspace=pymupdf.csGRAY).save(folder / f"{key}.png")
    names = {device.name: {"examples": [f"{key}.png"]} for key, device in DEVICES.items()}
    (folder / "symbols.json").write_text(json.dumps({"symbols": names}, indent=2) + "\n")


def main() -> None:
    rng = random.Random(7)
    instances = []
    with pymupdf.open() as document:
        for floor in FLOORS:
            sheet = Sheet(document, *A3)
            draw_frame(sheet, floor)
            draw_grid(sheet)
            draw_plan(sheet, rng)
            if sheet.number == 1:
                draw_legend(sheet)
            sheet.finish()
            # A legend's pictures are no devices.
            instances += [
                each | {"ignore": True} if each.get("condition") == "legend" else each for each in sheet.instances
            ]
        document.save(HERE / "office.pdf", garbage=3, deflate=True, no_new_id=True)
    save_symbols(HERE / "symbols")
    truth = {
        "symbols": {device.name: f"symbols/{key}.png" for key, device in DEVICES.items()},
        "documents": [{"file": "office.pdf", "instances": instances}],
    }
    # One instance a line keeps the file readable in a diff.
    (HERE / "truth.json").write_text(json.dumps(truth).replace('{"label"', '\n{"label"').replace(" \n", "\n") + "\n")


if __name__ == "__main__":
    main()
