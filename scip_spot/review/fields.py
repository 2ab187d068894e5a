"""Reading what the page sends. Nothing in it is trusted."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

import scip_spot

T = TypeVar("T")

MAX_BODY_BYTES = 4_000_000  # enough for the ids of 100,000 matches
MAX_NUMBER = 1e9
MAX_TEXT = 1000


class Fields:
    """A JSON object or a query, whose values are checked as they are taken."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def take(self, name: str, read: Callable[[Any], T]) -> T:
        """A missing value is read as null. `read` raises a ValueError that says what was wanted."""
        try:
            return read(self._values.get(name))
        except ValueError as wanted:
            raise scip_spot.UsageError(f'"{name}" is missing or wrong; give {wanted}') from None


async def read_body(request: Request) -> Fields:
    """An empty body has no fields."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"the request is over {MAX_BODY_BYTES // 10**6} MB; send less at a time")
    with suppress(ValueError, RecursionError):
        if isinstance(values := json.loads(body or b"{}"), dict):
            return Fields(values)
    raise scip_spot.UsageError("the request cannot be read; send a JSON object")


def read_query(request: Request) -> Fields:
    """Numbers, and lists of them with commas between."""
    values: dict[str, Any] = {}
    for name, given in request.query_params.items():
        with suppress(ValueError):
            numbers = [float(part) for part in given.split(",")]
            values[name] = numbers if len(numbers) > 1 else numbers[0]
    return Fields(values)


def number(value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) <= MAX_NUMBER:
        raise ValueError("a number")
    return float(value)


def whole(value: Any) -> int:
    if type(value) not in (int, float) or not 0 <= value <= MAX_NUMBER or value % 1:
        raise ValueError("a whole number, 0 or more")
    return int(value)


def text(value: Any) -> str:
    # JSON can spell half of a surrogate pair, which no file can hold.
    if not isinstance(value, str) or len(value) > MAX_TEXT or re.search("[\0\ud800-\udfff]", value):
        raise ValueError(f"text of up to {MAX_TEXT} characters")
    return value


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def point(value: Any) -> tuple[float, float]:
    with suppress(ValueError):
        x, y = list_of(number)(value)
        return x, y
    raise ValueError("points as [x, y]")


def part(value: Any) -> Fields:
    if not isinstance(value, dict):
        raise ValueError("an object")
    return Fields(value)


def box(value: Any) -> tuple[float, float, float, float]:
    with suppress(ValueError):
        x0, y0, x1, y1 = list_of(number)(value)
        if x0 < x1 and y0 < y1:
            return x0, y0, x1, y1
    raise ValueError("x0, y0, x1, y1 with x0 < x1 and y0 < y1")


def stroke(value: Any) -> tuple[float, list[tuple[float, float]]]:
    with suppress(ValueError):
        radius, points = list_of(lambda part: part)(value)
        if number(radius) > 0 and points:
            return float(radius), list_of(point)(points)
    raise ValueError("a stroke as [radius, [[x, y], ...]]")


def decision(value: Any) -> Any:
    if value not in ("accepted", "rejected", None):
        raise ValueError('"accepted", "rejected" or null')
    return value


def list_of(read: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    def read_list(value: Any) -> list[T]:
        if not isinstance(value, list):
            raise ValueError("a list")
        return [read(part) for part in value]

    return read_list


def optional(read: Callable[[Any], T]) -> Callable[[Any], T | None]:
    return lambda value: None if value is None else read(value)
