"""Images as PDF pages of their true size."""

import io
import math
import zlib
from pathlib import Path

import numpy as np
import pymupdf
from PIL import Image, JpegImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from scip_spot.drawings.image import RasterDrawing
from scip_spot.reports.pdf_objects import add_object, numbers

_ASSUMED_DPI = (300.0, 300.0)
# Viewers refuse a longer side, so a longer page counts in larger units.
_MAX_SIDE = 14400
_STRIP_ROWS = 256


def write_image_pages(drawing: RasterDrawing, out: Path) -> None:
    """Write a PDF with one page for each of the drawing's, which its picture fills exactly."""
    with pymupdf.open() as document:
        for number in range(1, drawing.page_count + 1):
            width_px, height_px = drawing.page_size(number)
            x_dpi, y_dpi = drawing.dpi(number) or _ASSUMED_DPI
            width_pt, height_pt = width_px * 72 / x_dpi, height_px * 72 / y_dpi
            unit = math.ceil(max(width_pt, height_pt) / _MAX_SIDE)
            width, height = width_pt / unit, height_pt / unit
            keys, data = _encode(drawing, number)
            image = add_object(document, f"<</Subtype/Image/Width {width_px}/Height {height_px}{keys}>>", data)
            content = add_object(document, "<<>>", f"q {numbers((width, 0, 0, height, 0, 0))} cm /Scan Do Q".encode())
            page = document.new_page(width=width, height=height).xref
            document.xref_set_key(page, "Resources", f"<</XObject<</Scan {image} 0 R>>>>")
            document.xref_set_key(page, "Contents", f"{content} 0 R")
            if unit > 1:
                document.xref_set_key(page, "UserUnit", str(unit))
        document.save(out)


def _encode(drawing: RasterDrawing, number: int) -> tuple[str, bytes]:
    """The image's dictionary keys and data, compressed in the way that suits its source."""
    if data := drawing.jpeg():
        return _jpeg(data)
    picture = drawing.picture(number)
    if picture.mode == "1":
        return _fax(picture)
    # Palette and transparent images arrive as RGB even when they hold only greys.
    colours = picture.getcolors(256) if picture.mode == "RGB" else None
    if colours and np.ptp([colour for _, colour in colours], axis=1).max() == 0:
        picture = picture.convert("L")
    if drawing.is_lossy(number):
        buffer = io.BytesIO()
        picture.save(buffer, "JPEG", quality=85)
        return _jpeg(buffer.getvalue())
    return _deflated(picture)


def _jpeg(data: bytes) -> tuple[str, bytes]:
    return f"{_colour_keys(JpegImagePlugin.JpegImageFile(io.BytesIO(data)).mode)}/Filter/DCTDecode", data


def _fax(picture: Image.Image) -> tuple[str, bytes]:
    """Group 4 data, taken from a TIFF of one strip."""
    buffer = io.BytesIO()
    # The copy carries none of the source's TIFF tags.
    picture.copy().save(buffer, "TIFF", compression="group4", tiffinfo={Tag.RowsPerStrip: picture.height})
    buffer.seek(0)
    tags = TiffImagePlugin.TiffImageFile(buffer).tag_v2
    buffer.seek(tags[Tag.StripOffsets][0])
    keys = (
        "/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/CCITTFaxDecode"
        f"/DecodeParms<</K -1/BlackIs1 true/Columns {picture.width}/Rows {picture.height}>>"
    )
    return keys, buffer.read(tags[Tag.StripByteCounts][0])


def _deflated(picture: Image.Image) -> tuple[str, bytes]:
    """Each row as its difference from the row above, which is PNG's "up" filter."""
    compressor = zlib.compressobj(strategy=zlib.Z_RLE)
    channels = len(picture.mode)
    above = np.zeros((1, picture.width * channels), np.uint8)
    parts = []
    for top in range(0, picture.height, _STRIP_ROWS):
        strip = picture.crop((0, top, picture.width, min(top + _STRIP_ROWS, picture.height)))
        rows = np.asarray(strip).reshape(strip.height, -1)
        parts.append(compressor.compress(np.insert(np.diff(rows, axis=0, prepend=above), 0, 2, axis=1).tobytes()))
        above = rows[-1:]
    keys = f"/Filter/FlateDecode/DecodeParms<</Predictor 12/Colors {channels}/Columns {picture.width}>>"
    return _colour_keys(picture.mode) + keys, b"".join([*parts, compressor.flush()])


def _colour_keys(mode: str) -> str:
    return f"/ColorSpace/{'DeviceRGB' if mode == 'RGB' else 'DeviceGray'}/BitsPerComponent 8"
