"""Reads the values of --config, such as "L36: --preset paper --set scip.rings=3"."""

import argparse
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from scip_spot.cli import flags
from scip_spot.errors import UsageError
from scip_spot.settings import Settings, name_of

CHOICES = ("detector", "descriptor", "index", "preset", "angles")
NAMED = re.compile(r"\s*(?!-)(\S.*?)\s*:\s*(--.*)?", re.DOTALL)
REMEDY = (
    'write it like "L36: --preset paper --set scip.rings=3", '
    f"with any of {', '.join(f'--{flag}' for flag in CHOICES)}, --set, --sizes and --no-mirror"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def parse_configurations(texts: Sequence[str], shared: Settings) -> dict[str, Settings]:
    """Each text's flags laid over the shared settings, by name. With no text, the shared settings alone."""
    configurations = {}
    for text in texts:
        named = NAMED.fullmatch(text)
        try:
            settings = _parse((named[2] or "") if named else text, shared)
        except ValueError as error:
            raise UsageError(f"--config {text!r} cannot be read ({error}); {REMEDY}") from None
        name = named[1] if named else text.strip() or name_of(settings)
        if name in configurations:
            raise UsageError(f"two configurations are called {name!r}; give each its own name")
        configurations[name] = settings
    return configurations or {name_of(shared): shared}


def _parse(text: str, shared: Settings) -> Settings:
    parser = _Parser(add_help=False, allow_abbrev=False)
    for flag in CHOICES:
        parser.add_argument(f"--{flag}", default=getattr(shared, flag))
    parser.add_argument("--set", action="append")
    parser.add_argument("--sizes")
    parser.add_argument("--no-mirror", action="store_true")
    given = parser.parse_args(shlex.split(text))
    return replace(
        shared,
        **{flag: getattr(given, flag) for flag in CHOICES},
        options={**shared.options, **flags.parse_options(given.set)},
        sizes=shared.sizes if given.sizes is None else flags.parse_sizes(given.sizes),
        mirror=shared.mirror and not given.no_mirror,
    )
