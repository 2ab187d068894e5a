"""One colour a symbol."""

import colorsys

Colour = tuple[float, float, float]

# Far apart, and all dark enough to show on white.
_FIRST = ("e6194b", "1f6fe0", "1e9e3e", "f07800", "9127c4", "009ca6", "e022b8", "8a5a1e", "7d8c00", "1a2a8c")


def colour_of(index: int) -> Colour:
    """Red, green and blue, 0 to 1, for the symbol at that place in the list."""
    if index < len(_FIRST):
        red, green, blue = (value / 255 for value in bytes.fromhex(_FIRST[index]))
        return red, green, blue
    # Steps of the golden ratio never come back to the same hue.
    return colorsys.hsv_to_rgb(index * 0.618034 % 1, 0.9, (0.85, 0.7, 0.55)[index % 3])
