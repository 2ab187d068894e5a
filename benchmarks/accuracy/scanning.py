"""Degrade a page as an office scanner would."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pymupdf
from PIL import Image

DPI = 200
SKEW_DEGREES = 1.2
BLUR_PX = 0.8
INK, PAPER, NOISE = 40, 235, 10  # grey levels
THRESHOLD = 165  # of a black-and-white scan
JPEG_QUALITY = 50


def scan(page: pymupdf.Page, file: Path, random: Random) -> Callable[[complex], complex]:
    """Write a grey JPEG, or for another suffix a black-and-white image. Return the map from points to its pixels."""
    pixmap = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    sharp = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    skew = cv2.getRotationMatrix2D((pixmap.width / 2, pixmap.height / 2), random.choice((-1, 1)) * SKEW_DEGREES, 1)
    skewed = cv2.warpAffine(sharp, skew, (pixmap.width, pixmap.height), borderValue=(255,))
    noise = np.random.RandomState(random.getrandbits(32)).normal(0, NOISE, sharp.shape)  # the same in every numpy
    grey = INK + (PAPER - INK) / 255 * cv2.GaussianBlur(skewed, (0, 0), BLUR_PX) + noise
    if file.suffix == ".jpg":
        Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(file, dpi=(DPI, DPI), quality=JPEG_QUALITY)
    else:
        Image.fromarray(grey > THRESHOLD).save(file, dpi=(DPI, DPI))
    return lambda point: complex(*skew @ (point.real * DPI / 72, point.imag * DPI / 72, 1))
