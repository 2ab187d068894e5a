"""Which columns each of the model's forests sees, and which way each may move a score.

On synthetic sheets the network is nearly always right, so trees that see it learn little else. On real ones it is not.
Part of the trees are therefore kept to contours, and part to paths.
"""

import re
from collections.abc import Sequence

import numpy as np

from scip_spot.spotting.score.forest import Forest
from training.cases import HIDDEN_VARIANT, RIGHT, TWIN, VARIANT, WRONG
from training.forests import Shape, averaged, fit_forest
from training.weights import Rows

SIFTING_TREES, CLOSE_UP_TREES, CONTEXT_TREES = Shape(100), Shape(220), Shape(220, fits=2)
# Small trees add up their evidence, and so hold up better where real sheets show a mix that no synthetic one does.
CONTOUR_TREES, PATH_TREES = Shape(400, 8, 0.07, fits=2), Shape(200, 8, 0.3, fits=4)
# Whatever else is seen, more of these may only lower a score, and more of those only raise it.
AGAINST = re.compile(
    r"(body_|shared_)?(missed|absent|unhidden|tight_but|inexact|worst)|off_(s[iw]|tone|grain|printed|outer)|stretch|unc|unlike|hollow"
    r"|overrun(_share)?$|(beyond_usual_)?(own|whole)_(lack|added)|other_glyphs|rings|other_hue|in_text|beside"
    r"|(beyond_usual_)?not_(same|family|strokes)|behind_in_(?!not_clear)"
    r"|(beyond_usual_)?path_(unlike|behind|inexact|lack|added$|off_|other)|designed"
)
IN_FAVOUR = re.compile(r"same_(size|turn|stretch|swell)|near_size|lead_in|common_scale|path_exact")
NOT_OF_CONTOURS = re.compile(
    r"(usual_|beyond_usual_|lead_in_)?((own|whole|not|path)_|(off_)?tone$|unlike($|_any)|rings|off_grain|(pal|dark)er_)"
    r"|sheet_(hidden|variants)|behind_in_|(sure|crowd|ahead)$"
)
OF_PATHS = re.compile(
    r"path_|.*usual_path_(other|off|added)|lead_in_path_(unlike|off)|designed_lesser|.*(digit|words|hue|colour)|beside"
    r"|in_(text|line)|other_(letters|glyphs)|(others_)?repeats|off_size|off_tone|trusted|points|density|filled|rival"
)
# The trees of contours forgive more, and are the better judges of hidden symbols. A greater share lets relatives in.
CONTOUR_SHARE = 0.4  # of the log-odds
CONTOUR_TRAPS, PATH_TRAPS = (0.5, 0.6), (0.45, 1.0)  # times the weights of wrong candidates, and of variants


def fitted(halves: Sequence[Rows], names: Sequence[str], wanted: Sequence[int], shape: Shape) -> list[Forest]:
    """For each half, the forest that has not seen it."""
    directions = (
        [bool(IN_FAVOUR.match(name)) - bool(AGAINST.match(name)) for name in names] if RIGHT in wanted else None
    )
    return [
        fit_forest(table, np.isin(answers, wanted), shape, weights, directions)
        for table, answers, weights in halves[::-1]
    ]


def with_contours(forests: Sequence[Forest], halves: Sequence[Rows], names: Sequence[str]) -> list[Forest]:
    contours = _view(halves, names, [not NOT_OF_CONTOURS.match(name) for name in names], CONTOUR_TRAPS, CONTOUR_TREES)
    return [averaged(*both, CONTOUR_SHARE) for both in zip(forests, contours, strict=True)]


def of_paths(halves: Sequence[Rows], names: Sequence[str]) -> list[Forest]:
    known = [(table[:, names.index("path_known")] > 0, table, *rest) for table, *rest in halves]
    rows = [(table[kept], answers[kept], weights[kept]) for kept, table, answers, weights in known]
    return _view(rows, names, [bool(OF_PATHS.match(name)) for name in names], PATH_TRAPS, PATH_TREES)


def _view(
    halves: Sequence[Rows], names: Sequence[str], is_seen: Sequence[bool], traps: tuple[float, float], shape: Shape
) -> list[Forest]:
    seen, shares = np.flatnonzero(is_seen), np.ones(TWIN + 1)
    shares[WRONG], shares[[HIDDEN_VARIANT, VARIANT]] = traps
    rows = [(table[:, seen], answers, weights * shares[answers]) for table, answers, weights in halves]
    return [
        forest._replace(columns=np.array([*seen, -1], np.int16)[forest.columns])
        for forest in fitted(rows, [names[k] for k in seen], [RIGHT], shape)
    ]
