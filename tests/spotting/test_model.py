"""The scoring model knows its evidence by name."""

import numpy as np
import pytest
from draughting import PUMP, Sheet

import scip_spot
from scip_spot.spotting.score.columns import evidence
from scip_spot.spotting.score.model import load_model


def test_a_model_that_was_fitted_to_other_columns_is_refused(tmp_path):
    model = load_model()
    first, *rest = model.names.alone
    model._replace(names=model.names._replace(alone=("gone", *rest))).save(tmp_path / "other.npz")
    with pytest.raises(scip_spot.SpotError, match=rf"other evidence \(.*{first}.*fit it again"):
        load_model(tmp_path / "other.npz")


def test_new_evidence_needs_a_new_fit(tmp_path, monkeypatch):
    load_model().save(tmp_path / "same.npz")
    monkeypatch.setattr(evidence, "_kinds", list(evidence._kinds))
    evidence(lambda candidates: {"novel": np.zeros(len(candidates))})
    with pytest.raises(scip_spot.SpotError, match=r"other evidence \(novel\)"):
        load_model(tmp_path / "same.npz")


def test_a_row_s_score_does_not_depend_on_the_other_rows():
    model, rng = load_model(), np.random.default_rng(0)
    table, has_paths = rng.normal(-1, 1.5, (70, len(sum(model.names, ())))).astype(np.float32), rng.random(70) < 0.5
    together = model.rounds[-1](table, has_paths)
    assert np.ptp(together) > 0
    assert [model.rounds[-1](table[[k]], has_paths[[k]]).item() for k in range(70)] == together.tolist()


def test_the_order_of_registering_changes_no_score(monkeypatch):
    sheet = Sheet(3, columns=3, rows=2, pitch=200)
    boxed, _ = sheet.put(PUMP), sheet.scatter(PUMP, 4)
    image = sheet.image()
    example = scip_spot.Example("pump", image, box=boxed.box())
    before = scip_spot.find(image, [example]).matches
    monkeypatch.setattr(evidence, "_kinds", evidence._kinds[::-1])
    assert scip_spot.find(image, [example]).matches == before != ()
