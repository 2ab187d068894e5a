"""How one sheet is drawn: as a schematic, a building plan, a loosely drawn diagram or a trade sheet."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from training.synthetic.canvas import BLACK, FONTS, Colour

COLOURS = ((1, 0, 0), (0.52, 0, 0), (0, 0, 1), (0, 0.5, 0), (0, 0.45, 0.45), (0.9, 0, 0.9), (1, 0.5, 0), (0, 0.5, 1))


@dataclass(frozen=True)
class Style:
    """Shares are of the sheet's symbols."""

    kind: str
    is_scanned: bool
    size_px: float
    line_px: float
    text_px: float
    font: str
    symbol_pen: Colour
    wire_pen: Colour
    text_pen: Colour
    background_pen: Colour
    hidden_share: float
    looseness: float
    turned_share: float
    resized_share: float
    repeat_share: float
    abutting_share: float
    repenned_share: float
    spacing: float = 1  # times the usual, between symbols
    mounted_share: float = 0  # against a wall
    threaded_share: float = 0  # with a wire through
    picture_share: float = 0.25  # the chance that a vector sheet loses its paths and its live text

    @property
    def is_plan(self) -> bool:
        return self.kind in ("plan", "trade")


def any_colour(rng: Generator) -> Colour:
    return COLOURS[rng.integers(len(COLOURS))]


def any_grey(rng: Generator) -> Colour:
    return (rng.uniform(0.48, 0.8),) * 3


def random_style(rng: Generator) -> Style:
    kind = str(rng.choice(["schematic", "diagram", "plan", "trade"], p=[0.3, 0.12, 0.22, 0.36]))

    def by_kind(**choices: list[float]) -> float:
        return float(rng.choice(choices[kind]))

    is_scanned = rng.random() < by_kind(schematic=[0.5], diagram=[0.7], plan=[0.15], trade=[0.33])
    least, most = {
        "schematic": (26, 62),
        "diagram": (32, 90),
        "plan": (36, 150),
        "trade": (17 if is_scanned else 8, 130),
    }[kind]
    size_px = np.exp(rng.uniform(np.log(least), np.log(most)))
    line_px = rng.uniform(1.3, 3.2 if kind != "plan" or rng.random() < 0.25 else 2)
    if kind == "trade":
        line_px = np.clip(size_px * np.exp(rng.uniform(-4.2, -2.1)), 1.4 if is_scanned else 0.1, 5.5)
    is_coloured = rng.random() < by_kind(schematic=[0.6], diagram=[0], plan=[0.35], trade=[0.35])
    symbol_pen = (
        any_colour(rng)
        if is_coloured
        else BLACK
        if rng.random() < (0.82 if kind == "trade" else 0.97)
        else (rng.uniform(0.3, 0.68),) * 3
    )
    others = [any_colour(rng) if is_coloured and rng.random() < 0.6 else BLACK for _ in range(3)]
    return Style(
        kind=kind,
        is_scanned=is_scanned,
        size_px=size_px,
        line_px=line_px,
        text_px=size_px
        * {"plan": rng.uniform(0.15, 0.35), "trade": rng.uniform(0.25, 0.8)}.get(kind, rng.uniform(0.28, 0.5)),
        font=str(rng.choice(FONTS)),
        symbol_pen=symbol_pen,
        wire_pen=symbol_pen if rng.random() < (0.75 if kind == "trade" else 0.3) else others[0],
        text_pen=others[1],
        background_pen=any_grey(rng)
        if rng.random() < by_kind(schematic=[0], diagram=[0], plan=[0.2], trade=[0.65])
        else others[2],
        hidden_share=by_kind(
            schematic=[0, 0, 0.03, 0.25, 0.85, 0.85],
            diagram=[0, 0, 0.05],
            plan=[0.03, 0.1, 0.25, 0.6],
            trade=[0, 0, 0.03, 0.1, 0.3],
        ),
        looseness=rng.uniform(0.5, 1) if kind == "diagram" or (kind == "plan" and rng.random() < 0.12) else 0,
        turned_share=by_kind(
            schematic=[0, 0.02, 0.02, 0.3], diagram=[0, 0, 0.3], plan=[0.02, 0.15, 1], trade=[0, 0.05, 0.15, 0.7]
        ),
        resized_share=by_kind(
            schematic=[0, 0, 0.03, 0.2], diagram=[0.1, 0.4, 0.7], plan=[0.03, 0.15, 0.5], trade=[0, 0, 0, 0, 0.25]
        ),
        repeat_share=rng.choice([0.3, 0.7, 0.95]),
        abutting_share=rng.choice([0.1, 0.3, 0.8]),
        repenned_share=rng.choice([0, 0, 0, 0.05, 0.4]),
    )
