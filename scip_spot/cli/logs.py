"""Showing what the package logs, such as that a vocabulary is being fitted."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from scip_spot.cli.terminal import say


@contextmanager
def saying_logs() -> Iterator[None]:
    """Say each message once."""
    logger, said = logging.getLogger("scip_spot"), set()

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if (message := record.getMessage()) not in said:
                said.add(message)
                say(message)

    handler, level = Handler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
