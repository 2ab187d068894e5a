"""Comparing a project with an old revision."""

from pathlib import Path

import pymupdf
import pytest
from projects import EMPTY, FIRST, SECOND, draw

from scip_spot import Output, OutputError, Project, UsageError


def test_a_protected_old_revision_is_compared_outside_exclusions_and_never_overwritten(project):
    locks = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": "sesame", "owner_pw": "sesame"}
    draw("old.pdf", [*FIRST, ("valve", *EMPTY, 0)], SECOND, **locks)
    project = Project("job.review", against="old.pdf", ask_password=lambda _: "sesame")
    comparison = project.compare(jobs=1)
    assert [(change.kind, change.symbol, change.page) for change in comparison.changes] == [("removed", "valve", 1)]
    assert project.export_changes(comparison, Output(csv="changes.csv")) == [Path("changes.csv")]
    for name in "old.pdf", "job.review":
        with pytest.raises(OutputError, match="input"):
            project.export_changes(comparison, Output(csv=name, force=True))
    project.add_zone("Detail", 1, [(110, 60), (160, 60), (160, 110), (110, 110)], excluded=True)
    comparison = project.compare(jobs=1)
    assert not comparison.changes and [each.kind for each in comparison.advice] == ["excluded"]
    assert b"in an exclusion zone, left out: 1 valve removed" in project.changes_table(comparison, "csv")


@pytest.mark.parametrize(("against", "words"), [((), "no old revision"), ("plan.pdf", "part of the old revision")])
def test_there_must_be_something_else_to_compare_with(project, against, words):
    with pytest.raises(UsageError, match=words):
        Project("job.review", against=against).compare()
