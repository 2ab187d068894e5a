"""Every failure as plain words."""

import logging

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

import scip_spot


def explain(error: Exception) -> scip_spot.SpotError:
    """An expected failure as it is. Any other is a bug: its traceback goes to the terminal, and not to the page."""
    if isinstance(error, scip_spot.SpotError):
        return error
    if isinstance(error, MemoryError):
        return scip_spot.WorkerError("there is not enough memory; close other programs and try again")
    logging.getLogger(__name__).error("Unexpected failure", exc_info=error)
    return scip_spot.WorkerError(f"an unexpected {type(error).__name__}; the terminal shows where, so please report it")


def to_response(error: Exception) -> JSONResponse:
    """The answer to a request that failed."""
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    error = explain(error)
    status = (
        400 if isinstance(error, scip_spot.UsageError) else 500 if isinstance(error, scip_spot.WorkerError) else 409
    )
    return JSONResponse({"error": str(error).encode(errors="replace").decode()}, status)
