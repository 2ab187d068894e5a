"""Showing what the package logs, such as that a vocabulary is being fitted."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from scip_spot.cli.terminal import say


@contextmanager
def saying_logs() -> Iterator[None]:
    """Say each message once, and not again from a forked worker."""
    logger, process, said = logging.getLogger("scip_spot"), os.getpid(), set()

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if os.getpid() == process and (message := record.getMessage()) not in said:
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
