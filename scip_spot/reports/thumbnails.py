"""A symbol's picture at the size of a table cell."""

from PIL import Image, ImageOps

from scip_spot.records import SymbolResult

SIDE_PX = 192


def thumbnail(symbol: SymbolResult) -> Image.Image:
    """A grey square with the symbol in its middle."""
    # The border keeps a very long, thin example from shrinking to no pixels at all.
    picture = ImageOps.expand(Image.fromarray(symbol.picture), 1 + max(symbol.picture.shape) // 20, 255)
    return ImageOps.pad(picture, (SIDE_PX, SIDE_PX), Image.Resampling.LANCZOS, color=255)
