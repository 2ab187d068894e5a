"""An indexed drawing set: what it serves, how it follows its files, and what it survives."""

import pickle
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pymupdf
import pytest
from scip_spot_plugins.dog import Dog

import scip_spot
from scip_spot import Example, Settings, find
from scip_spot.cli.main import main
from scip_spot.drawings.reader import open_drawing
from scip_spot.errors import DrawingError, UsageError
from scip_spot.host.registry import build_pipeline
from scip_spot.indexing.updating import index
from scip_spot.spotting.geometry.separations import ALL_INK
from scip_spot.spotting.spotter import Spotter
from scip_spot.store import Store
from scip_spot.store.database import FILE_NAME, StoreError
from scip_spot.store.edition import REVISION

FLAG = np.array([(0, 60), (0, 0), (48, 16), (0, 32), (0, 60), (28, 60), (28, 46)])
BOX = (34, 34, 94, 106)
FEW_WORDS = Settings(options={"tfidf.words": 32})


def draw(path, *places, shape=(301, 403)):
    image = np.full(shape, 255, np.uint8)
    cv2.polylines(image, [FLAG + place for place in places], False, 0, 2, cv2.LINE_AA)
    cv2.imwrite(str(path), image)
    return str(path)


def write_pdf(path, pages=1, password=None):
    with pymupdf.open() as document:
        for number in range(pages):
            document.new_page(width=90, height=70).draw_polyline((FLAG / 4 + 10 + 5 * number).tolist())
        lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password, "owner_pw": "own"} if password else {}
        document.save(path, **lock)
    return str(path)


def sql(store, statement, *values):
    with closing(sqlite3.connect(store / FILE_NAME)) as database, database:
        return database.execute(statement, values).fetchall()


def ink(file, number=1, password=None):
    with open_drawing(file, password) as drawing:
        return drawing.read(number).ink


def is_stored(store, file, number=1, password=None):
    """Whether the page came from the store. Either way it must be what the file holds now."""
    page, stored = Store(store).read(str(file), number, password)
    assert np.array_equal(page.ink, ink(file, number, password))
    return stored is not None and stored(ALL_INK, 0) is not None


@pytest.fixture
def sheets(tmp_path):
    folder = tmp_path / "sheets"
    folder.mkdir()
    draw(folder / "a.png", (40, 40), (250, 180))
    draw(folder / "b.png", (120, 100))
    return folder


@pytest.fixture
def store(tmp_path):
    return tmp_path / "a store?#'"


def test_pages_and_words_come_back_exactly(tmp_path, store):
    wide = draw(tmp_path / "it's; wide.png", (40, 40), (745, 90), (1600, 30), shape=(203, 1701))
    files = [wide, draw(tmp_path / "blank.png"), write_pdf(tmp_path / "two.pdf", pages=2)]
    assert index(files, store).described == 4
    opened, spotter = pickle.loads(pickle.dumps(Store(store))), Spotter(build_pipeline(Settings()), Settings())
    assert opened.drawings(None, pytest.fail) == list(zip(files, [1, 1, 2], [False] * 3, strict=True))
    for file, number in [(wide, 1), (files[1], 1), (files[2], 2)]:
        with open_drawing(file) as drawing:
            direct = drawing.read(number)
        page, stored = opened.read(file, number)
        np.testing.assert_equal(
            *(vars(p) | {"magnifier": None, "strokes": p.strokes and vars(p.strokes)} for p in (page, direct))
        )
        np.testing.assert_equal(*(p.magnifier and p.magnifier.draw(2, (80, 80, 240, 240), 1) for p in (page, direct)))
        served, fresh = spotter.described(page, stored), spotter.described(direct)
        for separation, depth in spotter.describe(direct):
            assert stored(separation, depth) is not None
            level, expected = (each.ink(separation, False).level(depth) for each in (served, fresh))
            assert list(level) == list(expected)
            for key, tile in expected.items():
                for part, array in vars(tile).items():
                    np.testing.assert_array_equal(getattr(level[key], part), array, strict=True)


@pytest.mark.parametrize("pen", [(0, 0, 0), (0, 0, 220), (200, 90, 0)], ids=["black", "red", "blue"])
def test_a_stored_page_is_not_described_again_for_any_of_its_pens(tmp_path, store, monkeypatch, pen):
    image = np.full((301, 603, 3), 255, np.uint8)
    image[::25] = 190
    for place, colour in [((40, 40), pen), ((250, 180), pen), ((400, 50), (0, 140, 0)), ((500, 200), (0, 0, 0))]:
        cv2.polylines(image, [FLAG + place], False, colour, 3, cv2.LINE_AA)
    cv2.imwrite(sheet := str(tmp_path / "sheet.png"), image)
    flag, described, detect = Example("flag", sheet, box=BOX), [], Dog.detect
    index(sheet, store, jobs=1)
    monkeypatch.setattr(Dog, "detect", lambda self, view: described.append(view.ink.shape) or detect(self, view))
    direct = find(sheet, [flag], jobs=1)
    assert direct.counts()["flag"] >= 2 and max(map(max, described)) > 600
    described.clear()
    assert find(examples=[flag], store=store, jobs=1).matches == direct.matches
    assert max(map(max, described)) < 150  # Only queries were.


def test_matches_are_those_of_a_direct_search(sheets, store):
    draw(sheets / "c.png", (745, 90), (900, 30), shape=(203, 1001))
    index(sheets, store)
    examples = [Example("flag", sheets / "a.png", box=BOX)]
    direct = scip_spot.find(sheets, examples)
    assert direct.counts() == {"flag": 5}
    assert scip_spot.find([], examples, store=store).matches == direct.matches


def test_an_update_describes_only_new_content(sheets, store):
    draw(sheets / "c.png", (60, 60))
    draw(sheets / "d.png", (70, 70))
    assert index(sheets, store).described == 4
    assert index(sheets, store).described == 0
    (sheets / "a.png").rename(sheets / "moved.png")
    draw(sheets / "b.png", (10, 10))
    (sheets / "c.png").unlink()
    shutil.copy(sheets / "d.png", sheets / "twin.png")
    update = index(sheets, store, prune=True)
    names = [
        [Path(file).stem for file in files] for files in (update.added, update.changed, update.moved, update.removed)
    ]
    assert (names, update.unchanged, update.described) == ([["twin"], ["b"], ["moved"], ["c"]], 1, 1)
    assert all(is_stored(store, file) for file in sheets.iterdir())
    assert sql(store, "SELECT count(*) FROM pages") == sql(store, "SELECT count(DISTINCT digest) FROM words") == [(3,)]


def test_a_changed_or_missing_drawing_is_never_served(sheets, store):
    pdf = write_pdf(sheets / "c.pdf")
    index(sheets, store)
    draw(sheets / "a.png", (10, 10))
    (sheets / "b.png").unlink()
    write_pdf(pdf, pages=2)
    said = []
    assert [each.page_count for each in Store(store).drawings(None, said.append)] == [1, 1, 2]
    assert ["has changed" in line for line in said] == [True, True]
    assert not is_stored(store, sheets / "a.png") and not is_stored(store, pdf, 2)
    with pytest.raises(DrawingError, match=r"b\.png: cannot be read"):
        Store(store).read(str(sheets / "b.png"), 1)


def test_a_drawing_that_changes_during_the_run_is_not_stored(sheets, store):
    def change(step):
        if "b.png" in step.doing:
            draw(sheets / "b.png", (10, 10))

    update = index(sheets, store, jobs=1, progress=change)
    assert update.described == 1 and "changed while" in update.failures[0]


def test_a_trained_vocabulary_is_kept_until_the_settings_change(sheets, store):
    draw(sheets / "c.png", *((70 * x, 80 * y) for x in range(5) for y in range(3)))
    index(sheets, store)
    earlier = Store(store)
    with pytest.raises(UsageError, match="other plugins or options"):
        earlier.check(build_pipeline(FEW_WORDS))
    assert index(sheets, store, train=True, settings=FEW_WORDS).described == 3
    assert len(Store(store).model["centres"]) == 32
    with pytest.raises(StoreError, match="another run"):
        earlier.read(str(sheets / "a.png"), 1)
    draw(sheets / "d.png", (70, 70))
    assert index(sheets, store, settings=FEW_WORDS).described == 1
    found = scip_spot.find([], [Example("flag", sheets / "a.png", box=BOX)], store=store, settings=FEW_WORDS)
    assert found.counts() == {"flag": 19}
    assert index(sheets, store).described == 4


def test_blank_drawings_cannot_train(tmp_path, store):
    with pytest.raises(UsageError, match="too little ink"):
        index(draw(tmp_path / "blank.png"), store, train=True)


def test_a_protected_drawing_is_copied_only_when_asked(tmp_path, store):
    pdf = write_pdf(tmp_path / "locked.pdf", password="sesame")
    assert index(pdf, store, password="sesame").described == 0
    assert not is_stored(store, pdf, password="sesame")
    with pytest.raises(DrawingError, match="needs a password"):
        Store(store).read(pdf, 1)
    index(pdf, store, password="sesame", keep_protected=True)
    assert is_stored(store, pdf, password="sesame")
    [(copy,)] = sql(store, "SELECT arrays FROM pages")
    assert copy[300:340] in (store / FILE_NAME).read_bytes()
    index(pdf, store)
    left = b"".join(file.read_bytes() for file in store.iterdir())
    assert copy[300:340] not in left and b"sesame" not in left


def test_a_drawing_that_gains_a_password_loses_its_copy(tmp_path, store):
    index(write_pdf(tmp_path / "plan.pdf"), store)
    pdf = write_pdf(tmp_path / "plan.pdf", password="sesame")
    assert "needs a password" in index(pdf, store).failures[0]
    assert sql(store, "SELECT * FROM pages") == []
    assert Store(store).drawings(None, print) == [(pdf, 1, False)]


def test_a_run_killed_in_the_middle_of_a_write_resumes(sheets, store):
    code = """if True:
        import contextlib, os, sys
        from scip_spot.indexing.updating import index
        from scip_spot.indexing import writing
        from scip_spot.store import database

        @contextlib.contextmanager
        def dying(folder, write):
            with database.transaction(folder, write) as connection:
                connection.execute("PRAGMA cache_size = 1")  # so that uncommitted pages reach the file
                yield connection
                if connection.execute("SELECT count(*) FROM pages").fetchone() == (2,):
                    os._exit(9)

        writing.transaction = dying
        index(*sys.argv[1:], jobs=1)
    """
    assert subprocess.run([sys.executable, "-c", code, sheets, store]).returncode == 9
    assert (store / f"{FILE_NAME}-journal").exists()
    said = []
    Store(store).drawings(None, said.append)
    assert len(said) == 1 and "b.png is not fully indexed" in said[0]
    assert is_stored(store, sheets / "a.png") and not is_stored(store, sheets / "b.png")
    assert index(sheets, store).described == 1
    assert sql(store, "PRAGMA integrity_check") == [("ok",)]


def test_two_writers_and_a_reader_share_a_store(sheets, store, tmp_path):
    index(sheets / "a.png", store)
    files = [draw(tmp_path / f"{k}.png", (10 + 9 * k, 20)) for k in range(9)]
    with ThreadPoolExecutor(2) as pool:
        writers = [pool.submit(index, part, store, jobs=1) for part in (files[:6], files[3:])]
        while not all(writer.done() for writer in writers):
            assert is_stored(store, sheets / "a.png")
    assert [writer.result().failures for writer in writers] == [(), ()]
    assert len(Store(store).drawings(None, pytest.fail)) == 10
    assert all(is_stored(store, file) for file in files)


def test_the_command_reports_a_bad_file_and_finishes_the_rest(sheets, store, capsys):
    (sheets / "aa.pdf").write_text("not a drawing")
    assert main(["index", str(sheets), "--store", str(store)]) == 1
    out, err = capsys.readouterr()
    assert out.split()[-6:] == ["2", "0", "0", "0", "0", "2"]
    assert "Not indexed:" in err and "aa.pdf" in err
    assert is_stored(store, sheets / "b.png")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "has format 3"),
        ("PRAGMA application_id = 1", "another program"),
        ("UPDATE pages SET arrays = substr(arrays, 1, 99)", "damaged"),
        ("UPDATE words SET arrays = substr(arrays, 1, 99)", "damaged"),
    ],
)
def test_a_store_that_cannot_be_trusted_is_refused(sheets, store, statement, message):
    index(sheets, store)
    sql(store, statement)
    with pytest.raises(StoreError, match=message):
        Store(store).check(build_pipeline(Settings()))
        is_stored(store, sheets / "a.png")


def test_a_missing_store_is_not_created_by_reading(store):
    with pytest.raises(UsageError, match="no store"):
        Store(store)
    assert not store.exists()


def unpack_archive(name, store):
    shutil.copytree(Path(__file__).with_name(name), store)
    # A committed store names its drawing without a folder.
    sql(store, "UPDATE drawings SET path = ?", bytes(store / "flag.png"))


def test_a_store_of_format_2_opens(store):
    unpack_archive("format-2", store)
    flag, its = Example("flag", store / "flag.png"), Settings(options={"tfidf.words": 8})
    assert is_stored(store, store / "flag.png")
    assert find(examples=[flag], store=store, settings=its, jobs=1).counts() == {"flag": 1}


def test_a_store_of_format_1_opens_and_is_migrated_by_indexing(store):
    unpack_archive("format-1", store)
    flag, said, its = Example("flag", store / "flag.png"), [], Settings(options={"tfidf.words": 8})
    direct = find(store / "flag.png", [flag], jobs=1).counts()
    assert direct["flag"] and find(examples=[flag], store=store, settings=its, notice=said.append).counts() == direct
    assert "searched directly" in said[0]
    assert sql(store, "PRAGMA user_version") == [(1,)]
    assert index([], store, settings=its).described == 1
    assert sql(store, "PRAGMA user_version") == [(2,)] and sql(store, "PRAGMA freelist_count") == [(0,)]
    assert Store(store).drawings(None, pytest.fail) and is_stored(store, store / "flag.png")


@pytest.mark.parametrize("changed", ["edition.READING_REVISION", "vocabulary.REVISION"])
def test_a_later_release_searches_the_drawings_directly(sheets, store, monkeypatch, changed):
    flag = Example("flag", sheets / "a.png", box=BOX)
    with monkeypatch.context() as earlier:
        reading, words = REVISION.split(".")
        revision = f"0.{words}" if changed.startswith("edition") else f"{reading}.0"
        earlier.setattr("scip_spot.indexing.updating.REVISION", revision)
        index(sheets, store, train=True, settings=FEW_WORDS)
    sql(store, "UPDATE pages SET arrays = ''")
    settings = FEW_WORDS if changed.startswith("edition") else Settings()
    assert find(examples=[flag], store=store, settings=settings, jobs=1).counts() == find(sheets, [flag]).counts()
    index([], store, settings=settings)
    assert sql(store, "SELECT trained FROM edition") == [(changed.startswith("edition"),)]


def test_the_drawings_of_an_unmounted_drive_are_kept_until_pruned(sheets, store, tmp_path):
    index(sheets, store)
    sheets.rename(tmp_path / "away")
    update = index(draw(tmp_path / "local.png", (99, 99)), store)
    assert (update.removed, [Path(file).name for file in update.missing]) == ((), ["a.png", "b.png"])
    (tmp_path / "away").rename(sheets)
    assert index([], store).described == 0
    sheets.rename(tmp_path / "away")
    assert main(["index", "--store", str(store), "--prune"]) == 0
    assert [Path(each.file).name for each in Store(store).drawings(None, pytest.fail)] == ["local.png"]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_a_linked_drawing_is_listed_once_until_the_link_leads_elsewhere(sheets, store, tmp_path, link):
    current = tmp_path / "current.png"
    link(current, sheets / "a.png")
    index(sheets / "a.png", store)
    assert index(current, store).added == ()
    assert len(Store(store).drawings(None, pytest.fail)) == 1
    current.unlink()
    link(current, sheets / "b.png")
    assert len(Store(store).drawings(None, print)) == 2
