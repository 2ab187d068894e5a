"""The figures, worked out by hand from made-up matches."""

import json

import pytest

from scip_spot.evaluation.figures import CutOff, RankFigures, Tally
from scip_spot.evaluation.isolated import IsolatedSet, score_rankings
from scip_spot.evaluation.places import read_json
from scip_spot.evaluation.sheets import score_sheets
from scip_spot.evaluation.truth import read_documents, same_place
from scip_spot.records import Match, Ranked, Ranking


def box(x):
    return [x, 0, x + 30, 40]


def at(x, label="door", **more):
    return {"label": label, "box": box(x), **more}


def match(x, symbol="door", score=0.9, page=1):
    return Match("a.pdf", page, symbol, "match" if score >= 0.5 else "doubtful", score, tuple(box(x)), (), 0, 1, 0, 1)


EXAMPLES = [match(0, score=1), match(900, "sink", score=1)]


@pytest.fixture
def score(tmp_path):
    def figures(instances, matches):
        (tmp_path / "a.pdf").touch()
        document = {"file": "a.pdf", "examples": {"door": box(0), "sink": box(900)}, "instances": instances}
        (tmp_path / "truth.json").write_text(json.dumps({"documents": [document]}))
        (read,) = read_documents(read_json(tmp_path / "truth.json"), print)
        return score_sheets([(read, matches)])

    return figures


@pytest.mark.parametrize(
    ("found", "same"),
    [
        ((15, 0, 45, 40), True),
        ((15.1, 0, 45.1, 40), False),
        ((-15, -20, 45, 60), True),
        ((-16, -20, 46, 60), False),
        ((7.5, 10, 22.5, 30), True),
        ((8, 10, 22, 30), False),
    ],
)
def test_a_place_allows_three_tenths_of_the_diagonal_and_a_factor_of_two(found, same):
    assert same_place(found, box(0)).tolist() == [same]


def test_right_false_missed_and_doubtful_are_tallied(score):
    instances = [at(100, condition="clear"), at(200, condition="hidden"), at(300, condition="hidden"), at(400, "sink")]
    found = [match(100), match(500, score=0.8), match(400, score=0.7), match(200, score=0.3), match(600, score=0.2)]
    figures = score(instances, EXAMPLES + found)
    assert figures.overall == figures.by_drawing["a.pdf"] == Tally(1, 2, 3, 2, 1)
    assert figures.by_symbol == {"door": Tally(1, 2, 2, 2, 1), "sink": Tally(missed=1)}
    assert {name: tally.recall for name, tally in figures.by_condition.items()} == {"clear": 1, "hidden": 0}
    overall = figures.overall
    assert (overall.precision, overall.recall, overall.f1, overall.recall_with_doubtful) == (1 / 3, 1 / 4, 2 / 7, 1 / 2)
    assert figures.by_symbol["sink"].precision is None
    assert figures.best == CutOff(0.3, 2 / 4, 2 / 4)
    assert [cut.precision for cut in figures.curve] == [1, 1 / 2, 1 / 3, 2 / 4, 2 / 5]
    assert [(mistake.kind, mistake.box[0]) for mistake in figures.mistakes] == [
        *[("false", 500), ("false", 400)],
        *[("missed", 200), ("missed", 300), ("missed", 400)],
    ]


def test_a_second_match_on_one_instance_is_false(score):
    assert score([at(100)], [*EXAMPLES, match(100), match(102)]).overall == Tally(right=1, false=1)


def test_a_match_takes_the_nearest_instance(score):
    assert score([at(100), at(112)], [*EXAMPLES, match(111), match(90, score=0.6)]).overall == Tally(right=2)


def test_a_match_on_another_page_is_false(score):
    figures = score([at(100, page=2), at(200, page=2)], [*EXAMPLES, match(100, page=2), match(200)])
    assert figures.overall == Tally(right=1, false=1, missed=1)


def test_what_is_ignored_is_neither_wanted_nor_false(score):
    instances = [at(100), at(200, ignore=True), at(300, ignore=True), at(400, "blot", ignore=True), at(500, "bath")]
    figures = score(instances, [*EXAMPLES, match(100), match(200), match(400), match(500)])
    assert figures.overall == Tally(right=1, false=1)


@pytest.mark.parametrize("listed", [[], [at(1)], [at(1, example=True)]])
def test_the_example_earns_nothing_but_is_missed_if_not_counted(score, listed):
    assert score([*listed, at(100)], [*EXAMPLES, match(100)]).overall == Tally(right=1)
    assert score([*listed, at(100)], [EXAMPLES[1], match(100)]).overall == Tally(right=1, missed=1)


def test_an_accent_may_be_written_either_way(score):
    figures = score([at(100, condition="tr\u00fcb"), at(200, condition="tru\u0308b")], EXAMPLES)
    assert figures.by_condition == {"tr\u00fcb": Tally(missed=2)}


def test_equal_scores_make_one_point(score):
    assert score([at(100)], [*EXAMPLES, match(100), match(200)]).curve == (CutOff(0.9, 0.5, 1),)


def test_rankings_are_averaged_over_queries_at_each_cut_off():
    isolated = IsolatedSet({"1": "a", "2": "a", "3": "b", "4": "c"}, {})
    orders = {"a.png": "132", "b.png": "431"}
    rankings = [Ranking(query, tuple(Ranked(file, 0) for file in order)) for query, order in orders.items()]
    figures = score_rankings(isolated, rankings)
    assert figures.curve == (CutOff(1, 0.5, 0.25), CutOff(2, 0.5, 0.75), CutOff(3, 0.5, 1))
    assert figures.by_symbol["a"][-1] == CutOff(3, 2 / 3, 1)
    assert figures.first_right == 0.5


@pytest.mark.parametrize(("recall", "precision"), [(0.1, 1), (0.7, 0.7), (0.8, 0.6), (0.9, None)])
def test_precision_is_interpolated_at_a_recall(recall, precision):
    figures = RankFigures((CutOff(1, 1, 0.4), CutOff(2, 0.6, 0.8)), {})
    assert figures.precision_at(recall) == pytest.approx(precision)
