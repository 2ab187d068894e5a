"""What the page is offered of a discovery."""

from types import SimpleNamespace

import numpy as np

from scip_spot import Discovery, Example, Group
from scip_spot.review.findings import as_findings


def test_a_ticked_group_gives_all_its_examples():
    first, further = (Example("Group 1", "plan.pdf", page=page, box=(0, 0, 9, 9)) for page in (1, 2))
    found = Discovery((Group("Group 1", False, first, (), np.zeros((9, 9), np.uint8), (further,)),), (), (), ())
    sheets = [SimpleNamespace(id=10 + page, file="plan.pdf", page=page, problem=None) for page in (1, 2)]
    (offer,) = as_findings(1, SimpleNamespace(sheets=sheets, revision=0, symbols=()), found, lambda _: b"").groups
    assert [(each.name, each.page) for each in offer.named("pump")] == [("pump", 1), ("pump", 2)]
    assert offer.sheets == (11, 12)
