"""The extension, installed and run in real Inkscape without a screen."""

import base64
import json
import os
import re
import shutil
import subprocess
import venv
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw

from scip_spot.cli.main import main

FIND = "scip-spot.find-symbol.noprefs"
LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
STATUS = "data-scip-spot-status"
NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
    'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
    'xmlns:sodipodi="http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd"'
)
# Points are complex: x + iy. The symbol is 10 x 8, centred on 0, and has no symmetry.
STROKES = [[-5 - 4j, 1 - 4j, 1 + 4j, -5 + 4j, -5 - 4j], [1 - 2j, 5 - 4j, 5 + 1j, 1 - 2j], [-5 + 4j, -2 - 1j, 1 + 1j]]
PATHS = ["M " + " L ".join(f"{point.real},{point.imag}" for point in stroke) for stroke in STROKES]
SYMBOL = "".join(f'<path d="{path}"/>' for path in PATHS)
MM = 'width="200mm" height="150mm" viewBox="0 0 200 150"'
PEN = "fill:none;stroke:black;stroke-width:0.3"


class Inkscape:
    def __init__(self, folder, display):
        self.display = display
        self.folder = folder
        self.first_on_path = []
        self.profile = folder / "profile"
        assert main(["inkscape", "--folder", str(self.profile / "extensions")]) == 0

    def use_program(self, script):
        """Put a shell script in scip-spot's place."""
        program = self.folder / "stand-in"
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        (self.profile / "extensions/scip-spot/command.json").write_text(json.dumps(str(program)))
        return program

    def run(self, content, *actions, root=MM, **options):
        """Open a document and run the actions."""
        (self.folder / "in.svg").write_text(f"<svg {NAMESPACES} {root}>{content}</svg>")
        chosen = " ".join(f"scip-spot.find-symbol.{name}={quoteattr(value)}" for name, value in options.items())
        (self.profile / "preferences.xml").write_text(f'<inkscape><group id="extensions" {chosen}/></inkscape>')
        # As from the desktop: no virtual environment on the PATH.
        path = os.pathsep.join([*self.first_on_path, str(Path(shutil.which("inkscape")).parent), os.defpath])
        environment = {**os.environ, "INKSCAPE_PROFILE_DIR": str(self.profile), "PATH": path}
        # Never the screen, or the running Inkscape, of whoever runs the tests.
        environment |= {"DISPLAY": self.display, "GDK_BACKEND": "x11", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        environment["XDG_DATA_HOME"] = str(self.profile)
        steps = ";".join(actions).replace("FOLDER", str(self.folder))
        command = ["inkscape", "--batch-process", f"--actions={steps}", self.folder / "in.svg"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, cwd=self.profile, timeout=300)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr

    def saved(self, name):
        return ElementTree.parse(self.folder / f"{name}.svg").getroot()

    def layers(self, name):
        return self.saved(name).findall("*[@data-scip-spot-layer]")

    def objects(self, name):
        """All but the root and the view, where Inkscape notes the file's name and the window's size."""
        return [(each.tag, each.attrib) for each in self.saved(name).iter() if not each.tag.endswith("namedview")][1:]

    def run_script(self, content, *ids, root=MM, **variables):
        """Run the extension as Inkscape does, for cases where Inkscape would wait with a message on the screen."""
        (self.folder / "in.svg").write_text(f"<svg {NAMESPACES} {root}>{content}</svg>")
        shared = subprocess.check_output(["inkscape", "--system-data-directory"], text=True).strip()
        environment = {**os.environ, "INKSCAPE_PROFILE_DIR": str(self.profile), "PYTHONPATH": f"{shared}/extensions"}
        python = Path(shutil.which("inkscape")).with_name("python3")
        script = self.profile / "extensions/scip-spot/find_symbol.py"
        command = [python, script, *(f"--id={name}" for name in ids), self.folder / "in.svg"]
        return subprocess.run(command, env=environment | variables, capture_output=True, text=True)


@pytest.fixture(scope="module")
def display():
    """A virtual screen. Inkscape 1.2 offers its extensions as actions only where it can open a window."""
    for name in ("inkscape", "Xvfb"):
        if shutil.which(name) is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def inkscape(tmp_path, display):
    return Inkscape(tmp_path, display)


def find(ids):
    return f"select-clear;select-by-id:{ids};{FIND}"


def save(name):
    return f"export-filename:FOLDER/{name}.svg;export-do"


def turn(degrees):
    return np.exp(1j * np.radians(degrees))


def corners(outline):
    return np.array([complex(float(x), float(y)) for x, y in re.findall(r"(\S+),(\S+)", outline.get("d"))])


def assert_outlines(layer, centres, within):
    found = np.array([corners(outline).mean() for outline in layer if outline.get(STATUS) == "match"])
    assert len(found) == len(centres), found
    assert np.abs(found[:, None] - np.array(centres)).min(axis=0).max() < within, found


def test_vector_art_in_mm_under_transforms_on_and_off_two_pages(inkscape):
    content = f"""
    <sodipodi:namedview><inkscape:page x="0" y="0" width="100" height="75"/>
      <inkscape:page x="110" y="0" width="100" height="75"/></sodipodi:namedview>
    <g inkscape:groupmode="layer" style="display:none">
      <g id="original" style="{PEN}">{SYMBOL}</g><path d="M 9e5,9e5 h 9" style="{PEN}"/></g>
    <g inkscape:groupmode="layer" transform="translate(10,5)"><g transform="scale(0.5)">
      <use id="clone" xlink:href="#original" x="40" y="40"/>
      <path d="M 20,42 H 70" style="{PEN}"/>
      <use xlink:href="#original" transform="translate(100,40) rotate(35)"/>
      <use xlink:href="#original" transform="translate(240,60) scale(-1.4,1.4)"/>
      <g transform="translate(-70,-30)" style="{PEN};stroke-width:0.01">{SYMBOL}</g>
      <g transform="translate(60,90)" style="{PEN}">
        {"".join(f'<path id="p{number}" d="{path}"/>' for number, path in enumerate(PATHS))}</g>
      <circle cx="140" cy="80" r="5" style="{PEN}"/>
    </g></g>"""
    name = """--Ω <b>&"$(x)" a=b@1"""
    steps = [save("before"), find("clone"), save("once"), find("p0,p1,p2"), save("twice")]
    inkscape.run(content, *steps, root='width="200mm" height="150mm" viewBox="-7 3 100 75"', name=name)

    centres = [10 + 5j + at / 2 for at in (40 + 40j, 100 + 40j, 240 + 60j, -70 - 30j, 60 + 90j)]
    first, second = inkscape.layers("twice")
    for layer in (first, second):
        assert layer.get(LABEL) == f"{name}: 5 matches"
        assert_outlines(layer, centres, within=0.15)
    before = inkscape.objects("before")
    assert inkscape.objects("once")[: len(before)] == before


@pytest.mark.parametrize("linked", [False, True], ids=["embedded", "linked"])
def test_rectangles_over_a_turned_scan(inkscape, linked):
    poses = [(150 + 120j, 0), (420 + 160j, 90), (700 + 140j, 200), (260 + 430j, 45), (640 + 450j, 0)]
    scan = Image.new("L", (900, 600), 240)
    for at, degrees in poses:
        for stroke in STROKES:
            points = at + 7 * np.array(stroke) * turn(degrees)
            ImageDraw.Draw(scan).line([(point.real, point.imag) for point in points], 30, 3)
    scan.save(inkscape.folder / "my scan é.png")
    data = base64.b64encode((inkscape.folder / "my scan é.png").read_bytes()).decode()
    link = "my%20scan%20%C3%A9.png" if linked else f"data:image/png;base64,{data}"
    centres = [40 + 10j + (5 + at / 6) * turn(20) for at, _ in poses]
    marker = "fill:red;stroke:blue;stroke-width:2"
    content = f"""<g transform="translate(40,10) rotate(20)">
      <image x="5" width="150" height="100" xlink:href="{link}"/>
      <rect id="turned" x="23" y="14" width="14" height="12" style="{marker}"/></g>"""
    if linked:
        at = centres[0] - 8 - 7.5j
        # An upright box around the turned symbol has another centre.
        ink = np.concatenate(STROKES) * 7 / 6 * turn(20)
        shift = complex(ink.real.min() + ink.real.max(), ink.imag.min() + ink.imag.max()) / 2
        centres = [centre + shift * turn(degrees) for centre, (_, degrees) in zip(centres, poses, strict=True)]
        content = content.replace('id="turned"', 'display="none"')
        content += f'<rect id="upright" x="{at.real}" y="{at.imag}" width="16" height="15" style="{marker}"/>'
    inkscape.run(content, find("upright" if linked else "turned"), save("after"))
    (layer,) = inkscape.layers("after")
    assert_outlines(layer, centres, within=0.3)
    if linked:
        assert inkscape.saved("after").find(".//{*}image").get("{http://www.w3.org/1999/xlink}href") == link


def test_a_rectangle_as_the_symbol_and_as_a_marker_over_vector_art(inkscape):
    content = f"""<g style="{PEN}">
      <rect id="box" x="10" y="10" width="14" height="5"/><path d="M 50,10 h 5 v 14 h -5 z"/>
      <g id="group" transform="translate(20,40)">{SYMBOL}</g><g transform="translate(60,40) rotate(90)">{SYMBOL}</g>
      </g><rect id="marker" x="13" y="34" width="14" height="12"/>"""
    inkscape.run(content, find("marker"), find("box"), find("group"), save("after"), sizes="0.9-1.1")
    marked, boxes, groups = inkscape.layers("after")
    assert_outlines(boxes, [17 + 12.5j, 52.5 + 17j], within=0.3)
    # The black marker still covers one symbol in the last search.
    for layer in (marked, groups):
        assert_outlines(layer, [20 + 40j, 60 + 40j], within=0.3)


PAIR = f'<g id="a" style="{PEN}" transform="translate(20,20)">{SYMBOL}</g><use xlink:href="#a" x="40" y="30"/>'


def test_doubtful_matches_are_told_apart_and_one_undo_removes_the_layer(inkscape):
    square = [[10, 10], [20, 10], [20, 20], [10, 20]]
    matches = [{"status": status, "score": 0.5, "polygon": square} for status in ("match", "doubtful")]
    result = json.dumps({"matches": matches, "advice": []})
    inkscape.use_program(f"""test -z "$PYTHONPATH$PYTHONHOME" && echo '{result}' > result.json""")
    inkscape.run(PAIR, save("before"), find("a"), save("after"), "undo", save("undone"))
    (layer,) = inkscape.layers("after")
    assert layer.get(LABEL) == "Symbol: 1 match, 1 doubtful"
    assert ["dasharray:none" in outline.get("style") for outline in layer] == [True, False]
    assert inkscape.objects("undone") == inkscape.objects("before")


@pytest.mark.parametrize(
    ("extra", "ids", "script", "message"),
    [
        ("", [], "", "Nothing is selected"),
        ("", ["a"], None, "scip-spot is no longer at"),
        ("", ["a"], "echo 'scip-spot: out of luck' >&2; exit 1", "scip-spot failed: out of luck"),
        ('<circle cx="9e4" cy="9e4" r="1"/>', ["a"], "", "too large to search"),
        ('<image width="9" height="9" xlink:href="gone.png"/>', ["a"], "", "gone.png is missing"),
        ('<rect id="all" width="99" height="99"/>', ["all"], "", "as large as the whole drawing"),
    ],
    ids=["no selection", "no program", "failing program", "huge", "broken link", "everything"],
)
def test_a_failure_gives_one_line_and_no_document(inkscape, extra, ids, script, message):
    program = inkscape.use_program(script)
    if script is None:
        program.unlink()
    done = inkscape.run_script(PAIR + extra, *ids)
    (line,) = done.stderr.strip().splitlines()
    assert message in line
    assert not done.stdout


def test_it_works_where_inkscape_picks_a_python_without_lxml(inkscape):
    venv.create(inkscape.folder / "bare", symlinks=True)
    inkscape.first_on_path.append(str(inkscape.folder / "bare/bin"))
    match = {"status": "match", "score": 1, "polygon": [[0, 0], [9, 0], [9, 9]]}
    inkscape.use_program(f"echo '{json.dumps({'matches': [match], 'advice': []})}' > result.json")
    inkscape.run(PAIR, find("a"), save("after"))
    assert [layer.get(LABEL) for layer in inkscape.layers("after")] == ["Symbol: 1 match"]


@pytest.mark.parametrize(
    ("inkex", "remedy"),
    [
        ("import no_such_lxml", "no virtual environment active"),
        ("", "Upgrade Inkscape"),
        ("__version__ = '1.1.0'", "Upgrade Inkscape"),
        ("__version__ = '1.10.0'", "scip-spot inkscape"),
    ],
)
def test_an_inkex_that_will_not_do_gives_the_remedy(inkscape, inkex, remedy):
    (inkscape.folder / "inkex.py").write_text(inkex)
    done = inkscape.run_script(PAIR, "a", PYTHONPATH=str(inkscape.folder), PATH=os.defpath)
    (line,) = done.stderr.splitlines()
    assert remedy in line and not done.stdout


@pytest.mark.parametrize(("variable", "kind"), [("FLATPAK_ID", "Flatpak"), ("SNAP", "Snap")])
def test_a_sandbox_that_blocks_the_program_is_named(inkscape, variable, kind):
    inkscape.use_program("exit 126")
    done = inkscape.run_script(PAIR, "a", **{variable: "inkscape"})
    (line,) = done.stderr.strip().splitlines()
    assert f"is a {kind}" in line and not done.stdout


def searched_page(inkscape, content, selected, root):
    inkscape.use_program(f"cp drawing.pdf '{inkscape.folder}'")
    inkscape.run_script(content, selected, root=root)
    return pymupdf.open(inkscape.folder / "drawing.pdf")[0]


def test_a_scan_keeps_its_pixels(inkscape):
    Image.effect_noise((900, 600), 50).save(inkscape.folder / "scan.jpg", dpi=(200, 200))
    content = """<g transform="scale(3)"><image id="scan" width="30" height="20" xlink:href="scan.jpg"/></g>
      <rect id="marker" x="9" y="9" width="25" height="25"/>"""
    (image,) = searched_page(inkscape, content, "marker", MM).get_image_info()
    box = pymupdf.Rect(image["bbox"]) * (300 / 72)
    assert (image["width"], box.width, box.height) == pytest.approx((900, 900, 600), abs=0.5)


@pytest.mark.parametrize("width", ["0.5mm", "900in"])
def test_a_tiny_or_huge_page_is_searched_at_a_size_that_suits_the_symbol(inkscape, width):
    page = searched_page(inkscape, PAIR, "a", f'width="{width}" height="{width}" viewBox="0 0 200 200"')
    # The pair is five symbols wide.
    assert 5 * 60 < page.rect.width * 300 / 72 < 6 * 160
