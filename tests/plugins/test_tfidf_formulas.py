"""Words, weights, cosines and the inverted file, against values worked out on paper."""

import math

import numpy as np
import pytest
from scip_spot_plugins.tfidf import Tfidf

AXES = np.eye(4, dtype=np.float32)
NOTHING = np.empty((0, 4), np.float32)


def text(letters):
    """One vector a letter: the words a to d are the four axes."""
    return AXES[["abcd".index(letter) for letter in letters]]


# Of the four documents, a is in two, b in two, c in one and d in all.
DOCUMENTS = [text("aabd"), text("acd"), text("bbbd"), text("d")]


@pytest.fixture(scope="module")
def model():
    return Tfidf(words=4).fit(DOCUMENTS)


def test_idf_is_the_log_of_all_documents_over_those_holding_the_word(model):
    words = Tfidf().encode(model, text("abcd"), False)[:, 0]
    assert model["idf"][words] == pytest.approx([math.log(2), math.log(2), math.log(4), 0])


def test_similarity_is_the_cosine_of_tf_idf_weights(model):
    # In units of log 2, the documents weigh (1, ½, 0, 0), (1, 0, 2, 0), (0, 1, 0, 0) and nothing,
    # and the queries (1, 1, 0, 0) and (⅓, 0, 2, 0).
    scores = Tfidf().similarity(model, [text("ab"), text("accc")], DOCUMENTS)
    assert scores[0] == pytest.approx([3 / 10**0.5, 1 / 10**0.5, 1 / 2**0.5, 0], abs=1e-6)
    assert scores[1] == pytest.approx([2 / 185**0.5, 13 / 185**0.5, 0, 0], abs=1e-6)


def test_tf_is_relative_so_repeating_a_document_changes_nothing(model):
    assert Tfidf().similarity(model, [text("aab")], [text("aab" * 5)]) == pytest.approx(1)


def test_a_blank_document_scores_zero(model):
    assert Tfidf().similarity(model, [text("a")], [NOTHING, text("a")])[0] == pytest.approx([0, 1])


def test_the_vocabulary_clusters_by_direction_and_not_by_length():
    vectors = np.array([(1, 0.1), (90, -9), (0.1, 1), (-9, 90)], np.float32)
    centres = Tfidf(words=2, nearest=1).fit([vectors])["centres"]
    assert centres[np.argsort(centres[:, 1])] == pytest.approx(np.eye(2), abs=1e-6)


def test_equal_input_gives_an_equal_model():
    documents = list(np.random.default_rng(0).random((6, 30, 8), np.float32))
    first, second = (Tfidf(words=12).fit(documents) for _ in range(2))
    assert first["centres"] == pytest.approx(second["centres"], abs=1e-6)
    assert np.array_equal(first["idf"], second["idf"])


KNOWN = {"centres": AXES, "idf": np.array([1, 2, 5, 0], np.float32)}
INDEX = Tfidf(nearest=1)


def page(letters, positions):
    codes = INDEX.encode(KNOWN, text(letters), False)
    return INDEX.lookup(KNOWN, codes, np.array(positions, np.float32).reshape(-1, 2))


def query(letters):
    return INDEX.encode(KNOWN, text(letters), True)


def test_a_page_keeps_the_nearest_word_and_a_query_the_nearest_few_in_order():
    vector = np.array([(0.2, 0.9, 0.1, 0.4)], np.float32)
    assert INDEX.encode(KNOWN, vector, False).tolist() == [[1]]
    assert INDEX.encode(KNOWN, vector, True).tolist() == [[1, 3, 0, 2]]


def test_a_window_scores_the_idf_weighted_share_of_the_query_that_it_holds():
    # Four groups far apart, holding abc, ab, cc and d. The query weighs 1 + 2 + 5.
    places = [(0, 0), (12, 4), (6, 14), (300, 0), (310, 8), (0, 300), (9, 309), (300, 300)]
    scores = page("abcabccd", places).windows(query("abc"), 64)
    assert scores == pytest.approx([1, 1, 1, 3 / 8, 3 / 8, 5 / 8, 5 / 8, 0], abs=1e-5)


@pytest.mark.parametrize("other", [(600, 500), (400, 500), (500, 600), (500, 400)])
def test_a_window_reaches_half_its_size_each_way(other):
    lookup = page("ab", [(500, 500), other])
    assert lookup.windows(query("ab"), 140) == pytest.approx([1 / 3, 2 / 3], abs=1e-5)
    assert lookup.windows(query("ab"), 260) == pytest.approx([1, 1], abs=1e-5)


def test_all_parts_of_a_long_query_count():
    scores = page("ac", [(0, 0), (500, 0)]).windows(query("a" * 150 + "c" * 50), 64)
    assert scores == pytest.approx([150 / 400, 250 / 400], abs=0.02)


def pairs(lookup, codes, wanted, thorough=False):
    found = lookup.pairs(codes, np.array(wanted, bool), thorough)
    return sorted(zip(found.query.tolist(), found.page.tolist(), strict=True))


def test_pairs_join_query_frames_to_the_wanted_frames_with_their_word():
    lookup = page("babda", [(20 * k, 0) for k in range(5)])
    assert pairs(lookup, query("abc"), [1, 1, 1, 1, 1]) == [(0, 1), (0, 4), (1, 0), (1, 2)]
    assert pairs(lookup, query("abc"), [0, 1, 1, 1, 0]) == [(0, 1), (1, 2)]
    assert pairs(lookup, query("abc"), [0, 0, 0, 0, 0]) == []


def test_a_thorough_search_also_pairs_fainter_likenesses():
    lookup = page("ab", [(0, 0), (20, 0)])
    codes = INDEX.encode(KNOWN, np.array([(0.6, 0.8, 0, 0)], np.float32), True)
    assert pairs(lookup, codes, [1, 1]) == [(0, 1)]
    assert pairs(lookup, codes, [1, 1], thorough=True) == [(0, 0), (0, 1)]


def test_a_blank_page_or_query_gives_no_scores_and_no_pairs():
    assert page("", []).windows(query("ab"), 64).shape == (0,)
    assert pairs(page("", []), query("ab"), []) == []
    assert page("a", [(0, 0)]).windows(query(""), 64).tolist() == [0]
    assert pairs(page("a", [(0, 0)]), query(""), [1]) == []
