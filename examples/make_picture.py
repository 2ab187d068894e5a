"""Make the README's picture: `python examples/make_picture.py ANNOTATED.pdf OUT.png` renders the first page."""

import sys

import pymupdf
from PIL import Image


def main(annotated: str, out: str) -> None:
    with pymupdf.open(annotated) as document:
        picture = document[0].get_pixmap(dpi=110).pil_image()
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(out, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
