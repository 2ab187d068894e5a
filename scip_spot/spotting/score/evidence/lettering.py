"""Letters name a device, and numbers count its copies. A shape in a line of text is a letter."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scip_spot.host.protocols import Floats
from scip_spot.spotting.geometry.contours import Ink
from scip_spot.spotting.prepare.close_ups import CloseUp
from scip_spot.spotting.score.columns import Columns, evidence_close_up, evidence_in_context, soft_log
from scip_spot.spotting.score.context import Context
from scip_spot.spotting.score.forest import Forest
from scip_spot.spotting.score.scored import Scored
from scip_spot.spotting.verify.candidates import Candidates

DIGITS_FILE = Path(__file__).parents[2] / "models" / "digits.npz"
WHOLE_BODY = 0.05  # the most of its body that a candidate may lack, to show how the symbol's letters vary
SAME_GLYPHS = 0.13  # the mean difference in tone, of 1
MOST_BODIES = 64  # that a candidate's letters are compared with
OTHER_LETTERS = 0.025  # of the example's ink, lacking from its letters or added loose


@evidence_close_up
def lettering(candidates: Candidates) -> Columns:
    looks = [candidates.target.exemplar.close_up, *candidates.close_ups]
    chances = np.split(
        _digits()(np.concatenate([look.glyphs for look in looks]).astype(np.float32)),
        np.cumsum([len(look.glyphs) for look in looks])[:-1],
    )
    most, mean = np.array([_digit_shares(look, own) for look, own in zip(looks, chances, strict=True)]).T
    glyphs, beside = np.array([len(look.glyphs) for look in looks]), np.array([look.beside for look in looks])
    words, letters = (np.array([re.sub(drop, "", look.words) for look in looks]) for drop in (r"\s", r"[\s\d]"))
    return {
        **{"digit": most[1:], "digits": mean[1:], "glyphs": glyphs[1:], "more_glyphs": glyphs[1:] - glyphs[0]},
        **{"example_digit": most[0], "example_digits": mean[0], "example_glyphs": glyphs[0]},
        **{"beside": beside[1:, 0], "in_line": beside[1:, 1], "example_beside": beside[0, 0]},
        "other_glyphs": soft_log(np.array([_unlike(looks[0].glyphs, look.glyphs) for look in looks[1:]])),
        "in_text": np.array([look.in_text for look in looks[1:]]),
        "example_words": words[0] != "",
        "other_words": (words[1:] != words[0]) * (1 + (letters[1:] != letters[0])) * np.where(words[1:] == "", -1, 1),
    }


@evidence_in_context
def varying_letters(context: Context) -> Columns:
    """Of the places that have the symbol's body: how many have other letters, and whether those are numbers."""
    bodies, differ, glyphs, repeats = context.page.once(_bodies)[context.candidates.target.symbol]
    close = context.page.close
    others = differ & (close["glyphs"][bodies] > 0)
    own = _repeats([look.glyphs for look in context.candidates.close_ups], glyphs)
    return {
        "bodies": np.log1p(len(bodies)),
        "same_letters": np.log1p(np.count_nonzero(~differ)),
        "other_letters": others.sum() / (len(bodies) + 1),
        "others_digit": (close["digit"][bodies[others]].sum() + 0.5) / (others.sum() + 1),
        "others_digits": (close["digits"][bodies[others]].sum() + 0.5) / (others.sum() + 1),
        "others_repeats": np.log1p(repeats[others].sum() / max(1, others.sum())),
        "repeats": np.log1p(own),
    }


def _bodies(page: Scored) -> dict[int, tuple[Any, ...]]:
    """For each symbol, the rows with its body, whether their letters vary, their glyphs, and how often those recur."""
    close, looks, found = page.close, np.concatenate([each.close_ups for each in page.candidates]), {}
    is_body = page.winners & (close["own_lack_body"] < soft_log(2 * WHOLE_BODY))
    differ = np.maximum(close["own_lack_letters"], close["own_added_loose"]) > soft_log(2 * OTHER_LETTERS)
    for symbol in {each.target.symbol for each in page.candidates}:
        rows = np.flatnonzero(is_body & (page.symbols == symbol))
        rows = rows[np.argsort(close["own_lack_body"][rows], kind="stable")[:MOST_BODIES]]
        glyphs = [look.glyphs for look in looks[rows]]
        found[symbol] = rows, differ[rows], glyphs, _repeats(glyphs, glyphs)
    return found


def _repeats(own: Sequence[Ink], others: Sequence[Ink]) -> NDArray[np.intp]:
    """Return (n,): how many of the others have each one's glyphs."""
    if not (own and others):
        return np.zeros(len(own), np.intp)
    mine, theirs = (np.array([each.sum(axis=0) / 255 for each in group], np.float32) for group in (own, others))
    counts, their_counts = (np.array(list(map(len, group))) for group in (own, others))
    apart = np.abs(mine[:, None] - theirs).mean(axis=2) / np.sqrt(np.maximum(counts, 1))[:, None]
    return ((apart < SAME_GLYPHS) & (counts[:, None] == their_counts) & (their_counts > 0)).sum(axis=1)


def _unlike(example: Ink, glyphs: Ink) -> float:
    """How far the example's worst-matched glyph is from the likest of these, from 0 to 1."""
    if not (len(example) and len(glyphs)):
        return float(len(example) > 0)
    return float(np.abs(example[:, None].astype(np.float32) - glyphs).mean(axis=2).min(axis=1).max() / 255)


def _digit_shares(look: CloseUp, chances: Floats) -> tuple[float, float]:
    """The greatest and the mean chance that a glyph is a digit. Live text needs no guess."""
    known = [letter.isdigit() for letter in look.words if letter.isalnum()] or chances.tolist() or [-1]
    return max(known), sum(known) / len(known)


@cache
def _digits() -> Forest:
    with np.load(DIGITS_FILE) as arrays:
        return Forest(**arrays)
