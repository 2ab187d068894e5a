"""Reading PNG, JPEG and TIFF files, and arrays."""

import os
import struct
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps
from PIL.ExifTags import Base as Tag

from scip_spot.drawings.drawing import RENDER_DPI, Drawing, damaged
from scip_spot.drawings.hues import part_colours
from scip_spot.drawings.ink import Grey, Pick, brightest_channel, to_ink
from scip_spot.drawings.page import Page
from scip_spot.drawings.pixels import eight_bit, plain
from scip_spot.errors import UsageError

_PILLOW_ERRORS = (OSError, ValueError, SyntaxError, TypeError, EOFError, KeyError, struct.error, UserWarning)
_SIDEWAYS = (5, 6, 7, 8)
# Below this a stated resolution is an aspect ratio or a placeholder.
_MIN_DPI = 10
_STRIP_ROWS = 256


class RasterDrawing(Drawing):
    """A drawing whose pages are pixels."""

    @abstractmethod
    def picture(self, number: int) -> Image.Image:
        """The page as displayed, in mode 1, L or RGB."""

    def dpi(self, number: int) -> tuple[float, float] | None:
        """Resolution (x, y) as displayed, where the file states one."""
        return None

    def is_lossy(self, number: int) -> bool:
        """Whether the page is stored with JPEG compression."""
        return False

    def jpeg(self) -> bytes | None:
        """The file itself, where it is a grey or RGB JPEG that is displayed as stored."""
        return None

    def read(self, number: int, dpi: float = RENDER_DPI) -> Page:
        width, height = self.page_size(number)
        stated = self.dpi(number)
        x_dpi, y_dpi = stated or (1.0, 1.0)
        finest = max(x_dpi, y_dpi)
        size_px = round(width * finest / x_dpi), round(height * finest / y_dpi)
        self._check_pixels(number, *size_px)
        picture = self.picture(number)
        hues = np.zeros((picture.height, picture.width), np.uint8)
        ink, _ = to_ink(lambda pick: _channel(picture, pick, hues), scanned=True)
        if size_px != (width, height):
            ink = np.asarray(cv2.resize(ink, size_px, interpolation=cv2.INTER_LINEAR), np.uint8)
            hues = np.asarray(cv2.resize(hues, size_px, interpolation=cv2.INTER_NEAREST), np.uint8)
        per_unit = size_px[0] / width, size_px[1] / height
        return Page(self.file, number, ink, per_unit, finest if stated else None, hues=hues if hues.any() else None)


class ArrayDrawing(RasterDrawing):
    """One page given as an array: (height, width) grey, or (height, width, channels) grey, RGB or RGBA."""

    def __init__(self, array: NDArray[Any], name: str) -> None:
        self.file = name
        self.page_count = 1
        if array.ndim not in (2, 3) or array.size == 0 or (array.ndim == 3 and array.shape[2] > 4):
            raise UsageError(
                f"{name}: an array of shape {array.shape} is not an image; give (height, width) or "
                "(height, width, 3 or 4)"
            )
        if array.dtype.kind not in "buif" or not np.isfinite([array.min(), array.max()]).all():
            raise UsageError(f"{name}: the array holds values that are not finite numbers; give 0 to 255, or 0 to 1")
        self._array = array[..., 0] if array.shape[2:] == (1,) else array

    def page_size(self, number: int) -> tuple[float, float]:
        self._check_number(number)
        return self._array.shape[1], self._array.shape[0]

    def picture(self, number: int) -> Image.Image:
        self._check_number(number)
        return plain(Image.fromarray(eight_bit(self._array)))

    def close(self) -> None:
        """The array is the caller's."""


class ImageDrawing(RasterDrawing):
    """A PNG, JPEG or TIFF file. Each page is opened afresh, so that no decoded page outlives its use."""

    def __init__(self, file: str, image_format: str) -> None:
        self.file = file
        self._format = image_format
        with self._open() as image:
            self._frames = self._tiff_pages(image) if image_format == "TIFF" else [0]
        self.page_count = len(self._frames)

    def page_size(self, number: int) -> tuple[float, float]:
        with self._page(number) as image:
            # Pillow reports a TIFF's size already turned.
            turned = self._format != "TIFF" and _orientation(image) in _SIDEWAYS
            return (image.height, image.width) if turned else image.size

    def dpi(self, number: int) -> tuple[float, float] | None:
        with self._page(number) as image:
            in_header = image.info.get("jfif_unit") in (1, 2)
            if self._format == "JPEG" and not in_header and Tag.XResolution not in _exif(image):
                return None  # Pillow invents 72 dpi here.
            # PNG stores whole pixels per metre, so 300 dpi comes back as 299.9994.
            x_dpi, y_dpi = (round(float(value), 1) for value in image.info.get("dpi", (0, 0)))
            if not (x_dpi >= _MIN_DPI and y_dpi >= _MIN_DPI):
                return None
            return (y_dpi, x_dpi) if _orientation(image) in _SIDEWAYS else (x_dpi, y_dpi)

    def picture(self, number: int) -> Image.Image:
        with self._page(number) as image:
            self._check_pixels(number, *image.size)
            inverted = self._format == "TIFF" and _exif(image).get(Tag.PhotometricInterpretation) == 0
            image.load()
            if _orientation(image) != 1:
                ImageOps.exif_transpose(image, in_place=True)
            # Pillow honours min-is-white only up to 8 bits.
            return ImageChops.invert(plain(image)) if inverted and image.mode.startswith("I") else plain(image)

    def is_lossy(self, number: int) -> bool:
        with self._page(number) as image:
            return self._format == "JPEG" or "jpeg" in image.info.get("compression", "")

    def jpeg(self) -> bytes | None:
        with self._open() as image:
            if self._format != "JPEG" or image.mode not in ("L", "RGB") or _orientation(image) != 1:
                return None
        with open(self.file, "rb") as stream:
            return stream.read()

    def close(self) -> None:
        """The file is open only while a page is being read."""

    def _tiff_pages(self, image: Any) -> list[int]:
        """The frames that are pages and not thumbnails. All of their data must be in the file."""
        pages = []
        for frame in range(image.n_frames):
            image.seek(frame)
            tags = image.tag_v2
            starts = tags.get(Tag.StripOffsets) or tags.get(Tag.TileOffsets, ())
            lengths = tags.get(Tag.StripByteCounts) or tags.get(Tag.TileByteCounts, ())
            if max(map(sum, zip(starts, lengths, strict=False)), default=0) > os.path.getsize(self.file):
                raise damaged(self.file, "its end is missing")
            if not tags.get(Tag.NewSubfileType, 0) & 1:
                pages.append(frame)
        return pages or [0]

    @contextmanager
    def _page(self, number: int) -> Iterator[Image.Image]:
        self._check_number(number)
        with self._open() as image:
            image.seek(self._frames[number - 1])
            yield image

    @contextmanager
    def _open(self) -> Iterator[Image.Image]:
        with ExitStack() as stack:
            # Pillow's own limit is below A0 at 400 dpi; ours is checked before any page is decoded.
            stack.callback(setattr, Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)
            Image.MAX_IMAGE_PIXELS = None
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore")
            if self._format == "TIFF":
                # Pillow only warns when the list of pages is cut short.
                warnings.filterwarnings("error", "(Possibly )?corrupt EXIF|Truncated")
            try:
                # Opened by path, an uncompressed sideways TIFF comes out wrong.
                yield Image.open(stack.enter_context(open(self.file, "rb")), formats=[self._format])
            except Image.UnidentifiedImageError as error:
                raise damaged(self.file, f"not a {self._format} that can be decoded") from error
            except _PILLOW_ERRORS as error:
                raise damaged(self.file, error) from error


def _exif(image: Image.Image) -> Image.Exif:
    # The PNG class would decode the whole image to look for tags after the pixels, which viewers ignore.
    return Image.Image.getexif(image)


def _orientation(image: Image.Image) -> int:
    return _exif(image).get(Tag.Orientation, 1)


def _channel(picture: Image.Image, pick: Pick, hues: Grey) -> Grey:
    """One channel of the picture, (height, width). With the darkest, its `hues` are filled in."""
    grey = np.empty((picture.height, picture.width), np.uint8)
    for top in range(0, picture.height, _STRIP_ROWS):
        rows = grey[top : top + _STRIP_ROWS]
        strip = picture.crop((0, top, picture.width, top + len(rows)))
        if strip.mode != "RGB":
            rows[:] = np.asarray(strip.convert("L"))
        elif pick == "darkest":
            part_colours(np.asarray(strip), rows, hues[top : top + _STRIP_ROWS])
        else:
            brightest_channel(np.asarray(strip), rows)
    return grey
