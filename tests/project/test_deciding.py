"""Symbols, decisions and undo."""

import pytest
from projects import EMPTY, FIRST, around, at, counts, draw, start, symbol

import scip_spot
from scip_spot import Example, Project, UsageError


def test_a_search_gives_what_find_gives(project):
    examples = [Example("pump", "plan.pdf", 1, around(30, 30)), Example("valve", "plan.pdf", 1, around(30, 80))]
    assert set(project.result().matches) == set(scip_spot.find("plan.pdf", examples, jobs=1).matches)
    assert counts(project) == {"pump": 5, "valve": 3}
    assert not any(sheet.unsearched or sheet.outdated or sheet.problem for sheet in project.state().sheets)


def test_decisions_change_the_counts_keep_their_ids_and_survive_a_search(project):
    first, second, valve = at(project, 80, 30), at(project, 130, 30), symbol(project, "valve").id
    project.decide([first.id], "rejected")
    project.decide([second.id], "accepted", valve)
    added = project.add_match(first.sheet, valve, around(*EMPTY))
    project.add_symbol("pump", project.state().sheets[1].id, around(90, 40, 12))
    assert all(sheet.outdated for sheet in project.state().sheets)
    for _ in ("before", "after"):
        assert counts(project) == {"pump": 3, "valve": 5}
        items = [at(project, 80, 30), at(project, 130, 30), at(project, *EMPTY)]
        assert [item.id for item in items] == [first.id, second.id, added]
        assert [item.decision for item in items] == ["rejected", "accepted", "added"]
        project.search(jobs=1)


@pytest.mark.parametrize("reach", [6, 11, 22])
def test_adding_where_a_match_is_does_not_count_twice(project, reach):
    item = at(project, 80, 30)
    assert project.add_match(item.sheet, item.symbol, around(80, 30, reach)) == item.id
    added = project.add_match(item.sheet, item.symbol, around(*EMPTY))
    assert project.add_match(item.sheet, item.symbol, around(*EMPTY, reach)) == added
    assert counts(project) == {"pump": 6, "valve": 3}


def test_adding_another_symbol_on_a_match_reassigns_it(project):
    project.add_match(at(project, 80, 30).sheet, symbol(project, "valve").id, around(80, 30))
    assert counts(project) == {"pump": 4, "valve": 4}


def test_a_match_added_before_the_search_is_not_counted_again(tmp_path):
    project = start(tmp_path / "job.review", draw(tmp_path / "plan.pdf", FIRST))
    project.add_match(project.state().sheets[0].id, symbol(project, "pump").id, around(80, 30, 15))
    project.search(jobs=1)
    assert counts(project) == {"pump": 3, "valve": 2}
    assert (at(project, 80, 30).decision, at(project, 80, 30).score) == ("added", None)


def test_a_rejection_does_not_hide_another_symbol_found_there_later(project):
    sheet = at(project, 80, 80).sheet
    project.remove_symbol(symbol(project, "valve").id)
    project.decide([project.add_match(sheet, symbol(project, "pump").id, around(80, 80))], "rejected")
    project.add_symbol("cock", sheet, around(30, 80))
    project.search(jobs=1)
    assert counts(project) == {"pump": 5, "cock": 3}


def test_items_serve_as_examples_and_look_alikes(project):
    project.use_as_example(at(project, 80, 30).id)
    project.decide([at(project, 80, 80).id], "rejected")
    project.use_as_example(at(project, 80, 80).id)
    project.search(jobs=1)
    assert len(symbol(project, "pump").examples) == 2 and len(project.state().look_alikes) == 1
    assert counts(project)["pump"] == 5
    assert (at(project, 80, 30).decision, at(project, 80, 80).status) == ("accepted", "rejected")


def test_the_threshold_moves_only_undecided_items(project):
    item = at(project, 80, 30)
    with project._database.writing() as database:
        database.execute("UPDATE searches SET matches = replace(matches, ?, ', 0.6, ')", [f", {item.score}, "])
    project.set_threshold(0.9)
    assert at(project, 80, 30).status == "doubtful"
    project.decide([item.id], "accepted")
    project.set_threshold(0.95)
    assert at(project, 80, 30).status == "match"


def test_every_step_is_undone_and_redone_across_restarts(project):
    def seen():
        state = Project("job.review").state()
        return state.threshold, state.sheets, state.symbols, state.look_alikes, state.items

    item, valve = at(project, 80, 30), symbol(project, "valve").id
    steps = [
        lambda: project.decide([item.id, at(project, 130, 30).id], "rejected"),
        lambda: project.use_as_example(item.id),
        lambda: project.add_match(item.sheet, valve, around(*EMPTY)),
        lambda: project.rename_symbol(valve, "cock"),
        lambda: [project.set_threshold(value) for value in (0.6, 0.7)],
        lambda: project.remove_example(project.state().look_alikes[0].id),
        lambda: project.remove_symbol(valve),
    ]
    states = [seen()]
    for step in steps:
        revision = project.revision()
        step()
        states.append(seen())
        assert project.revision() > revision and states[-1] != states[-2]
    for state in states[-2::-1]:
        Project("job.review").undo()
        assert seen() == state
    assert project.state().redo == "Reject 2 matches"
    for state in states[1:]:
        project.redo()
        assert seen() == state
    project.undo()
    project.set_threshold(0.3)
    assert project.state().redo is None


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda p: p.add_symbol("new", 1, around(*EMPTY)), "blank"),
        (lambda p: p.add_symbol("new", 1, around(80, 30), [(30, [(80, 30)])]), "blank"),
        (lambda p: p.add_symbol("new", 1, around(80, 30), [(1, [])]), "stroke"),
        (lambda p: p.add_symbol("new", 1, around(30, 30)), "only example"),
        (lambda p: p.add_symbol(" ", 1, around(80, 30)), "name"),
        (lambda p: p.add_symbol("new", 99, around(80, 30)), "sheet"),
        (lambda p: p.add_match(1, 1, around(900, 900)), "off the sheet"),
        (lambda p: p.add_match(1, 99, around(*EMPTY)), "symbol"),
        (lambda p: p.decide([at(p, 80, 30).id, "1-2-3"], "rejected"), "match"),
        (lambda p: p.decide([at(p, 80, 30).id], "maybe"), "decision"),
        (lambda p: p.rename_symbol(1, "valve"), "already"),
        (lambda p: p.remove_example(1), "only example"),
        (lambda p: p.set_threshold(float("nan")), "threshold"),
        (lambda p: p.search([99]), "sheet"),
        (lambda p: p.redo(), "nothing"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(project, mistake, words):
    before = project.state()
    with pytest.raises(UsageError, match=words):
        mistake(project)
    assert project.state() == before
