"""Searches of synthetic sheets, with the right answer for each candidate."""

import gzip
import math
import pickle
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

from scip_spot.errors import UsageError
from scip_spot.host.protocols import Floats
from scip_spot.host.registry import build_pipeline
from scip_spot.records import Example
from scip_spot.settings import Settings
from scip_spot.spotting.describe import vocabulary
from scip_spot.spotting.describe.described import Described
from scip_spot.spotting.gathering import gather
from scip_spot.spotting.geometry.fitting import FIT, SCALE, X, Y, matrices
from scip_spot.spotting.prepare.exemplars import Symbol, fingerprint, make_exemplar
from scip_spot.spotting.prepare.targets import Target, targets_on
from scip_spot.spotting.propose.proposer import Proposer
from scip_spot.spotting.threads import threads
from scip_spot.spotting.verify import verifier
from scip_spot.spotting.verify.candidates import Candidates
from training.synthetic.drills import CONTEXT_DRILLS, CONTRAST_DRILLS, DRILLS, PROPORTION_DRILLS
from training.synthetic.families import WILDCARDS
from training.synthetic.shapes import Shape
from training.synthetic.sheets import Sheet, is_plain, make_sheet, picture_of

# A VARIANT is another device of the family in plain view; on a HIDDEN_VARIANT, damage may mask the difference.
# A TWIN differs only in size or colour, so it is wrong only beside a search for its own kind.
WRONG, RIGHT, UNCLEAR, HIDDEN_VARIANT, VARIANT, TWIN = range(6)
MOST_POSES = 400  # of one example; the rest fit poorly, and teach little for their cost
MOST_WRONG = 25  # that get a close look
NOT_KNOWN = np.nan
LEAST_USUAL_FIT, PERFECT_FIT = 0.54, 0.93
# From each of these seeds on, latest first, those drills take turns. Below them all, most sheets are no drill.
LATE_DRILLS = {
    11490: ("rarities",),
    11250: PROPORTION_DRILLS,
    10850: ("arms",),
    10500: ("junctions",),
    10320: ("crowds",),
    9570: CONTRAST_DRILLS,
    9450: ("leaders",),
    9000: CONTEXT_DRILLS,
}
SOLO_DRILLS = "arms", "rarities"  # Only their first kind is asked for, since other sheets teach the converse.
WIDE_SIZES, NARROW_SIZES = (0.5, 3), (0.85, 1.18)  # times the true one
SOURCES, SOURCE_SHARES = ("boxed", "legend", "file", "detail"), (0.72, 0.17, 0.06, 0.05)  # of examples
DRILL_SOURCE_SHARES = {
    "spoilt": (1, 0, 0, 0),
    "rarities": (0.8, 0, 0.2, 0),
    "threaded": (0.2, 0.35, 0.45, 0),
    "mounted": (0.2, 0.35, 0.45, 0),
}
Answers = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Case:
    """One search: for each target its candidates, their (n,) answers and (n, FACTS), and its twin symbols."""

    groups: list[Candidates]
    answers: list[Answers]
    facts: list[Floats]
    twins: list[set[int]]


def drill_of(seed: int) -> str:
    usual = DRILLS if seed % 10 >= 7 else ("",)
    drills = next((own for first, own in LATE_DRILLS.items() if seed >= first), usual)
    return drills[seed % len(drills)]


def write_case(file: Path) -> None:
    """The file is named for its seed."""
    if not file.exists():
        file.write_bytes(gzip.compress(pickle.dumps(make_case(int(file.stem))), 1))


def read_case(file: Path) -> Case:
    return pickle.loads(gzip.decompress(file.read_bytes()))


def make_case(seed: int) -> Case:
    """Most seeds give a small sheet: cheap, so that many families are seen."""
    rng, drill = np.random.default_rng([seed, 1]), drill_of(seed)
    sheet = make_sheet(seed, drill != "crowds" if drill else seed % 15 > 0, drill)
    symbols, radii = _symbols(rng, sheet, drill)
    if not symbols:
        return Case([], [], [], [])
    targets = [
        _narrowed(rng, target, sheet, radii[target.symbol]) for target in targets_on(sheet.page, symbols, Settings())
    ]

    def answers_to(candidates: Candidates) -> tuple[Answers, Floats]:
        return _answers(candidates, sheet, radii[candidates.target.symbol])

    def worth(candidates: Candidates) -> Floats:
        """In place of the first scores, which do not exist yet."""
        fits, is_wrong = candidates.seen.poses[:, FIT], answers_to(candidates)[0] == WRONG
        ranks = np.argsort(np.argsort(-(fits + 0.15 * rng.random(len(fits))) * is_wrong))
        return fits * (~is_wrong | (ranks < MOST_WRONG))

    with threads(1), patch.object(verifier, "MOST_POSES", MOST_POSES):
        groups = gather(Described(sheet.page, _proposer().pipeline, _proposer().model), targets, _proposer(), worth)
    numbers = [int(symbol.name) for symbol in symbols]
    twins = [{k for k, other in enumerate(numbers) if _are_twins(sheet, own, other)} for own in numbers]
    answers, facts = map(list, zip(*map(answers_to, groups), strict=True))
    return Case(groups, answers, facts, twins)


@cache
def _proposer() -> Proposer:
    pipeline = build_pipeline(Settings())
    return Proposer(pipeline, vocabulary.load(pipeline))


def _narrowed(rng: np.random.Generator, target: Target, sheet: Sheet, radius_px: float) -> Target:
    """Mostly only the sizes near the true one are searched, as the others teach little for their cost."""
    size = sheet.kinds[int(target.name)].radius_px / radius_px
    # A plain shape is somewhere on any sheet, at some size.
    is_wide = sheet.style.resized_share > 0.1 or rng.random() < (
        0.9 if is_plain(sheet.kinds[int(target.name)].shape) else 0.3
    )
    least, most = WIDE_SIZES if is_wide else NARROW_SIZES
    return replace(target, size_range=(size * least, size * most), trusted=target.trusted and size == 1)


def _symbols(rng: np.random.Generator, sheet: Sheet, drill: str) -> tuple[list[Symbol], list[float]]:
    """Some of the kinds as a user would give them, and the radius of each example."""
    source, symbols, radii = rng.choice(SOURCES, p=DRILL_SOURCE_SHARES.get(drill, SOURCE_SHARES)), [], []
    common = rng.uniform(3, 12) if source == "detail" else rng.choice([1, 1, rng.uniform(0.6, 2.5)])
    asked = 1 if drill in SOLO_DRILLS else 3 if len(sheet.kinds) < 7 else None
    for number, box in list(sheet.examples.items())[:asked]:
        kind, page, zoom = sheet.kinds[number], sheet.page, 1.0
        if source != "boxed":
            zoom = common if source != "file" and rng.random() < 0.7 else common * rng.uniform(0.6, 1.8)
            page, box = picture_of(
                rng, sheet, kind, zoom, max(1, zoom) ** rng.random() * rng.choice([1, 1, rng.uniform(0.6, 1.4)])
            )
        example = Example("", "", box=None if source == "file" else box, to_scale=source != "legend")
        with suppress(UsageError):  # It is too faint.
            symbols.append(Symbol(str(number), (make_exemplar(example, page, fingerprint(page)),)))
            radii.append(kind.radius_px * zoom)
    return symbols, radii


def _are_twins(sheet: Sheet, one: int, other: int) -> bool:
    return sheet.kinds[one].twin == other or sheet.kinds[other].twin == one


def _answers(candidates: Candidates, sheet: Sheet, radius_px: float) -> tuple[Answers, Floats]:
    """The best fit at each copy is right. Others there, and the example itself, teach nothing."""
    poses, number = candidates.seen.poses, int(candidates.target.name)
    answers, kind = np.full(len(poses), WRONG, np.int8), sheet.kinds[number]
    diagonals, radii = poses[:, SCALE] * 2 * np.hypot(*candidates.template.half), candidates.sizes * radius_px
    is_clean = not candidates.target.at_home or next(each.is_clear for each in sheet.instances if each.kind == number)
    # A template whose wires were trimmed, or whose dirt was not, has its centre elsewhere than the symbol has.
    template, box = candidates.template, np.reshape(candidates.target.exemplar.box, (2, 2))
    centres = np.array([poses[:, [X, Y]], matrices(poses) @ [*(box.mean(axis=0) - template.centre) * template.zoom, 1]])
    facts = np.tile(np.array([0, 0, 0, NOT_KNOWN, NOT_KNOWN], np.float32), (len(poses), 1))
    for instance in sorted(sheet.instances, key=lambda each: each.kind == number):
        other = sheet.kinds[instance.kind]
        apart = np.linalg.norm(centres - instance.centre, axis=2).min(axis=0) / diagonals
        if instance.kind != number and other.family == kind.family:
            # A relative is fitted by the body that they share.
            own = next(each for each in sheet.instances if each.kind == number)
            offset = math.dist(own.centre, own.origin) * instance.radius_px / own.radius_px
            apart = np.minimum(apart, np.abs(np.linalg.norm(centres[0] - instance.origin, axis=1) - offset) / diagonals)
        ratio = np.abs(np.log(radii / instance.radius_px))
        if other.family != kind.family:
            continue
        facts[(apart < 0.16) & (ratio < 0.2)] = _facts(kind.shape, other.shape, instance.is_clear)
        if instance.is_background:
            continue
        if instance.kind == number:
            answers[(apart < 0.17) & (ratio < 0.3) & (answers != RIGHT)] = UNCLEAR
            if len(near := np.flatnonzero((apart < 0.13) & (ratio < 0.2))):
                answers[near[np.argmax(poses[near, FIT] - ratio[near] - apart[near])]] = RIGHT
        elif _are_twins(sheet, number, instance.kind) and not (
            candidates.target.separation.hue and other.colour != kind.colour
        ):
            answers[(apart < 0.2) & (ratio < 0.3)] = TWIN
        else:
            answers[(apart < 0.16) & (ratio < 0.2)] = VARIANT if instance.is_clear and is_clean else HIDDEN_VARIANT
    # An example that is mostly dirt fits none of its copies, and nobody could say what it shows.
    if np.count_nonzero(answers == RIGHT) > 2 and np.median(poses[answers == RIGHT, FIT]) < LEAST_USUAL_FIT:
        answers[:] = UNCLEAR
    answers[candidates.is_example] = UNCLEAR
    # What fits perfectly is wrong only by its size or its place, which the network does not see.
    facts[(answers == UNCLEAR) | (answers == WRONG) & (poses[:, FIT] > PERFECT_FIT)] = NOT_KNOWN
    return answers, facts


def _facts(example: Shape, copy: Shape, is_clear: bool) -> tuple[float, ...]:
    """The `likeness.FACTS` of a copy of the example's family. Size, tone and colour play no part in them."""
    is_same, has_strokes = example is copy, example.parts == copy.parts
    has_letters = example.rows == copy.rows and not WILDCARDS.keys() & {*"".join(copy.rows)}
    return is_same, 1, has_strokes, has_letters if example.rows else NOT_KNOWN, is_clear
