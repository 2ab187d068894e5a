"""Capitals and digits as a plotter draws them. Each pair of figures is x from 0 to 4 and y from 0 at the top to 8."""

import numpy as np

from training.synthetic.shapes import Path

_LETTERS = {
    "A": "082048 1535", "B": "083847453404 3443413000 0008", "C": "4130100107183847", "D": "00083847413000",
    "E": "40000848 0434", "F": "400008 0434", "G": "41301001071838474424", "H": "0008 4048 0444", "I": "2028",
    "J": "4047381807", "K": "0008 4005 1448", "L": "000848", "M": "0800254048", "N": "08004840",
    "O": "100107183847413010", "P": "08003041433404", "Q": "100107183847413010 2648", "R": "08003041433404 2448",
    "S": "413010010213354647381807", "T": "0040 2028", "U": "000718384740", "V": "002840", "W": "0018233840",
    "X": "0048 4008", "Y": "002440 2428", "Z": "00400848", "0": "201103051728374543312011", "1": "112028",
    "2": "011030414306 060848", "3": "01103041433424 344547381807", "4": "38300545", "5": "400003334447381807",
    "6": "30100207183847453404", "7": "004018", "8": "14030110304143341405071838474534", "9": "18384641301001031444",
    "-": "0444", "+": "0444 2226", ".": "2728",
}  # fmt: skip
PITCH = 6  # from one letter to the next


def lettered(text: str) -> list[Path]:
    """The strokes of a word one unit high, round 0."""
    middle = complex(PITCH * (len(text) - 1) + 4, 8) / 2
    return [
        (np.array([complex(int(x), int(y)) for x, y in zip(run[::2], run[1::2], strict=True)]) + PITCH * k - middle) / 8
        for k, letter in enumerate(text.upper())
        for run in _LETTERS.get(letter, "").split()
    ]
