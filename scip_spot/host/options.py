"""A plugin's options: the fields of its dataclass, and their values as read from text."""

import math
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from scip_spot.errors import UsageError

TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text", NoneType: "none"}


@dataclass(frozen=True)
class Option:
    """One field of a plugin."""

    name: str
    annotation: Any
    default: Any


def options_of(factory: type) -> tuple[Option, ...]:
    """The options of a plugin class. Each must have a default, so that a name alone can choose the plugin."""
    annotations = get_type_hints(factory)
    options = []
    for field in fields(factory):
        if not field.init:
            continue
        default = field.default if field.default_factory is MISSING else field.default_factory()
        if default is MISSING:
            raise TypeError(f"the option {field.name} of {factory.__name__} has no default")
        options.append(Option(field.name, annotations[field.name], default))
    return tuple(options)


def convert(key: str, value: Any, annotation: Any) -> Any:
    """Return the value as the annotated type, reading it first if it is text."""
    try:
        return _convert(value, annotation)
    except ValueError:
        raise UsageError(f"the option {key} cannot be {value!r}; give {_wanted(annotation)}") from None


def _convert(value: Any, annotation: Any) -> Any:
    origin, parts = get_origin(annotation), get_args(annotation)
    is_text = isinstance(value, str)
    if origin in (Union, UnionType):
        # Text fits anything, so it is tried last.
        for part in sorted(parts, key=lambda part: part is str):
            with suppress(ValueError):
                return _convert(value, part)
    elif origin is Literal:
        for part in parts:
            if value in (part, str(part)):
                return part
    elif annotation is NoneType:
        if str(value).lower() == "none":
            return None
    elif annotation is bool:
        if str(value).lower() in TRUTHS:
            return TRUTHS[str(value).lower()]
    elif annotation is int:
        if is_text or isinstance(value, Integral):
            return int(value)
    elif annotation is float:
        if (is_text or isinstance(value, Real)) and math.isfinite(float(value)):
            return float(value)
    elif is_text == (annotation is str):
        return value
    raise ValueError(value)


def _wanted(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return " or ".join(map(_wanted, parts))
    if origin is Literal:
        return " or ".join(map(str, parts))
    return WANTED.get(annotation, f"a value of type {annotation} through the Python API")
