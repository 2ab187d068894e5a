"""The user's text as every format can hold it."""

import re

from scip_spot.records import Result
from scip_spot.takeoff.sheet_names import sheet_names

NO_ZONE = "(no zone)"

# XML has no way to write these. Surrogates come from file names that are not valid Unicode.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def writable(text: str) -> str:
    """The text, with a replacement character for each that cannot be stored."""
    return _UNWRITABLE.sub("\ufffd", text)


def multipliers(result: Result) -> str:
    """Such as "E-102 x4, Level 2 x3"."""
    names = sheet_names(result.pages)
    every = [*((names[page.file, page.page], page.times) for page in result.pages), *result.zone_times]
    return writable(", ".join(f"{name} x{times}" for name, times in every if times != 1))


def no_group(result: Result) -> str:
    """What the matches are called that are left over when counting by tag."""
    return "(other)" if result.splits else "(no tag)"
