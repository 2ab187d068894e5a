"""The user's text as every format can hold it."""

import re

# XML has no way to write these. Surrogates come from file names that are not valid Unicode.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """The text, with a replacement character for each that cannot be stored."""
    return _UNWRITABLE.sub("\ufffd", text)
