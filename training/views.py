"""Which columns each of the model's forests sees, and which way each may move its score.

On synthetic sheets the network is nearly always right, so trees that see it learn little from paths. On real ones it is
not, so paths get trees of their own.
"""

import re
from collections.abc import Sequence

import numpy as np

from scip_spot.spotting.score.forest import Forest
from training.cases import RIGHT, TWIN, WRONG
from training.forests import ForestShape, fit_forest
from training.weights import Rows

SIFTING_TREES, TREES = ForestShape(100), ForestShape(220, fits=2)
# Small trees add up their evidence, and so hold up better where real sheets show a mix that no synthetic one does.
PATH_TREES = ForestShape(200, 8, 0.3, fits=3)
# Whatever else is seen, more of these may only lower the trees' score, and more of those only raise it.
AGAINST = re.compile(
    r"(body_|shared_)?(missed|absent|unhidden|tight_but|inexact|worst)|off_(s[iw]|tone|grain|printed|outer)|stretch|unc|unlike|hollow"
    r"|overrun(_share)?$|(beyond_usual_)?(own|whole)_(lack|added)|other_glyphs|rings|other_hue|in_text|beside"
    r"|(beyond_usual_)?not_(same|family|strokes)|behind_in_(?!not_clear)"
    r"|(beyond_usual_)?path_(unlike|behind|inexact|lack|added$|off_|other)|designed"
)
IN_FAVOUR = re.compile(r"same_(size|turn|stretch|swell)|near_size|lead_in|common_scale|path_exact")
OF_PATHS = re.compile(
    r"path_|.*usual_path_(other|off|added)|lead_in_path_(unlike|off)|designed_(lesser|stub)|stub|.*(digit|words|hue|colour)|beside"
    r"|in_(text|line)|other_(letters|glyphs)|(others_)?repeats|off_size|off_tone|trusted|points|density|filled|rival"
)
PATH_WRONG = 0.45  # times the weights of wrong candidates, most of which the ink rules out


def fitted(halves: Sequence[Rows], names: Sequence[str], wanted: Sequence[int], shape: ForestShape) -> list[Forest]:
    """For each half, the forest that has not seen it."""
    directions = (
        [bool(IN_FAVOUR.match(name)) - bool(AGAINST.match(name)) for name in names] if RIGHT in wanted else None
    )
    return [
        fit_forest(table, np.isin(answers, wanted), shape, weights, directions)
        for table, answers, weights in halves[::-1]
    ]


def of_paths(halves: Sequence[Rows], names: Sequence[str], shape: ForestShape) -> list[Forest]:
    """The same, of the candidates that have paths."""
    seen, shares, rows = [k for k, name in enumerate(names) if OF_PATHS.match(name)], np.ones(TWIN + 1), []
    shares[WRONG] = PATH_WRONG
    for table, answers, weights in halves:
        kept = table[:, names.index("path_known")] > 0
        rows.append((table[kept][:, seen], answers[kept], (weights * shares[answers])[kept]))
    return [
        forest._replace(columns=np.array([*seen, -1], np.int16)[forest.columns])
        for forest in fitted(rows, [names[k] for k in seen], [RIGHT], shape)
    ]
