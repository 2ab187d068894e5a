"""What the example drawing holds."""

import json
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
TRUTH = json.loads((EXAMPLES / "truth.json").read_text())["documents"][0]["instances"]
SMOKE, HORN = (1017, 292, 1039, 312), (1019, 159, 1037, 181)  # in the legend
BLANK = (700, 730, 720, 750)


def placed(label, pages):
    return sum(instance["label"] == label and instance["page"] in pages for instance in TRUTH)


def holds(box, inner):
    return box[0] < (inner[0] + inner[2]) / 2 < box[2] and box[1] < (inner[1] + inner[3]) / 2 < box[3]
