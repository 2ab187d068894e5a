"""Whatever is done to a review, the page, every export and `find --project` give the same counts."""

import csv
import io
import os
import random
from collections import Counter
from contextlib import suppress

import openpyxl
import pymupdf
from driving import MODULE
from plans import LEGEND, PLACED, around, draw_plan

import scip_spot
from scip_spot import Project, UsageError

SEED, STEPS = int(os.environ.get("REVIEW_SEED", 1)), 24
FILES = ("a.pdf", "b.pdf")
READ_PAGE = f"""async () => {{
    const [{{ allSent, reload }}, {{ look }}] = await Promise.all(["model.js", "view.js"].map({MODULE}));
    await allSent();
    await reload();
    const all = (selector, node = document) => [...node.querySelectorAll(selector)];
    const figure = (node) => parseInt(node.textContent) || 0;
    const side = (row) => [row.querySelector(".name").textContent, figure(row.querySelector(".total"))];
    const symbol = (body) => body.querySelector("th span:last-child").firstChild.data;
    const seen = {{ side: all(".symbol").map(side) }};
    for (const split of ["sheet", "zone", "tag"]) {{
        look({{ panel: "totals", split }});
        for (let fold; (fold = all("#totals [aria-expanded=false]")[0]); ) fold.click();
        seen[split] = all("#totals tbody").flatMap((body) =>
            all(".part", body).map((row) => [symbol(body), row.cells[0].textContent, figure(row.cells[1])]));
    }}
    seen.warned = all("#totals .note").some((note) => note.textContent.includes("incomplete"));
    look({{ panel: "zones" }});
    seen.zones = all("#zones .total").map(figure);
    look({{ panel: "check" }});
    return seen;
}}"""


class Reviewer:
    """Does things at random, some in the page and some beside it, as another tab would."""

    def __init__(self, tab):
        self.tab, self.project, self.random = tab, Project("a.review"), random.Random(SEED)

    def acts(self):
        """Each kind once, and the rest by chance."""
        kinds = [getattr(self, name) for name in vars(Reviewer) if name.startswith("do_")]
        acts = kinds + self.random.choices([self.do_decide, self.do_undo, self.do_zone, *kinds], k=STEPS - len(kinds))
        return self.random.sample(acts, STEPS)

    def any(self, part):
        if not (parts := getattr(self.project.state(), part)):
            raise UsageError(f"there are no {part}")
        return self.random.choice(parts)

    def place(self):
        return self.random.randint(20, 220), self.random.randint(20, 180)

    def do_decide(self):
        self.tab.cell(self.random.randint(1, 4)).click()
        self.tab.press(*self.random.choices("aru", k=3))

    def do_reassign(self):
        self.project.decide(self.any("items").id, "accepted", self.any("symbols").id)

    def do_add_missed(self):
        self.project.add_match(self.any("sheets").id, self.any("symbols").id, around(*self.place()))

    def do_tag(self):
        self.project.set_tag(self.any("items").id, self.random.choice(["P1", "V7", "", None]))

    def do_zone(self):
        (x, y), sheet = self.place(), self.random.choice([None, self.any("sheets").id])
        corners = [(x - 45, y - 45), (x + 45, y - 45), (x + 45, y + 45), (x - 45, y + 45)]
        self.project.add_zone(self.random.choice(["East", "east", "West"]), sheet, corners, self.random.random() < 0.25)

    def do_change_zone(self):
        zone = self.any("zones")
        self.project.change_zone(zone.id, excluded=not zone.excluded)

    def do_threshold(self):
        self.project.set_threshold(self.random.choice([0.15, 0.6, 0.95]))

    def do_rename(self):
        self.project.rename_symbol(self.any("symbols").id, self.random.choice(["Cock", "PUMP", "<b>Fan"]))

    def do_undo(self):
        if self.project.state().undo != "Add a legend":
            self.tab.press("Control+z")

    def do_redo(self):
        self.project.redo()

    def do_teach_and_cancel(self):
        def cancel(step):
            if step.done:
                raise KeyboardInterrupt

        self.project.use_as_example(self.any("items").id)
        with suppress(KeyboardInterrupt):
            self.project.search(progress=cancel, jobs=1)

    def do_search(self):
        self.project.search(jobs=1)

    def do_revise(self):
        draw_plan(FILES[1], self.random.sample(PLACED, len(PLACED) - 2))
        self.do_restart()

    def do_restart(self):
        self.project = Project("a.review")
        self.tab.page.reload()
        self.tab.drawn()


def tally(rows, *keys):
    return Counter(tuple(row[key] or None for key in keys) for row in rows if row["status"] == "match")


def figures(rows):
    return +Counter({tuple(names): count for *names, count in rows if names[0] != "All symbols"})


def check(tab, project, patterns):
    seen, state = tab.page.evaluate(READ_PAGE), project.state()
    query = {"tag": patterns}
    made = {kind: tab.server.client.get(f"/api/export/{kind}", params=query).content for kind in ("csv", "xlsx")}
    rows = list(csv.DictReader(io.StringIO(made["csv"].decode("utf-8-sig"))))
    totals = tally(rows, "symbol")
    assert figures(seen["side"]) == totals
    assert figures(seen["sheet"]) == tally(rows, "symbol", "file")
    book = openpyxl.load_workbook(io.BytesIO(made["xlsx"]))
    for split, title in ("zone", "Zones"), ("tag", "Tags"):
        named = [(symbol, None if name == f"No {split}" else name, count) for symbol, name, count in seen[split]]
        assert figures(named) == tally(rows, "symbol", split)
        shares = list(book[title].values)[1:] if title in book else []
        named = [(symbol, name, count) for name, symbol, count, _ in shares if split not in name.lower()]
        assert figures(named) == tally([row for row in rows if row[split]], "symbol", split)
    assert sum(seen["zones"][:-1]) == seen["zones"][-1] == totals.total()

    assert figures(row[1:3] for row in book["Totals"].values if isinstance(row[2], int)) == totals
    marks = Counter()
    for path in project.export(scip_spot.Output(pdf="marked/", force=True), patterns):
        with pymupdf.open(path) as document:
            marks.update((mark.info["subject"],) for page in document for mark in page.annots())
    assert figures((name, marks[name,]) for name, _ in seen["side"]) == totals

    # `find` goes on to search the sheets that the others call incomplete.
    unsearched = {sheet.file for sheet in state.sheets if sheet.unsearched}
    assert (b"Incomplete" in made["csv"]) == bool(unsearched) <= seen["warned"]
    found = [vars(match) for match in scip_spot.find(project="a.review", tags=patterns, jobs=1).matches]
    first, second = ([row for row in own if row["file"] not in unsearched] for own in (found, rows))
    assert tally(first, "file", "symbol", "zone", "tag") == tally(second, "file", "symbol", "zone", "tag")


def test_the_counts_agree_after_any_actions(start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    project = Project("a.review", [draw_plan(FILES[0]), draw_plan(FILES[1], PLACED[2:])])
    project.add_legend(scip_spot.Legend(FILES[0], 1, LEGEND, scip_spot.read_legend(FILES[0], 1, LEGEND).examples[:2]))
    project.search(jobs=1)
    reviewer = Reviewer(tab := start(FILES[0]))
    for number, act in enumerate(reviewer.acts()):
        print(act.__name__)
        with suppress(UsageError):
            act()
        patterns = ["P*"] * (number % 4 == 3)
        tab.page.get_by_label("Count only these tags").fill("".join(patterns))
        check(tab, reviewer.project, patterns)
        tab.page.get_by_label("Count only these tags").fill("")
        tab.page.get_by_label("Count only these tags").blur()
    tab.allow_failed_requests()
