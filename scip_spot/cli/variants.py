"""What `find` prints of the variants: a picture of each, its count, and the flag that makes it a symbol."""

import os
import shlex
from string import ascii_uppercase

from scip_spot.cli import terminal
from scip_spot.records import Result, Variant
from scip_spot.reports.wording import writable

MOST_SHOWN = 8


def show_variants(result: Result, is_project: bool) -> None:
    """The largest first."""
    counts = result.variant_counts()
    if not counts:
        return
    from scip_spot.cli.text_pictures import picture_rows

    ordered = sorted(counts, key=lambda variant: -counts[variant])
    shown = list(zip(ascii_uppercase[:MOST_SHOWN], ordered, strict=False))
    remedy = "Count or name them in the review page." if is_project else "To count one, add its flag."
    lines = ["", f"Variants, doubtful and not counted: {sum(counts.values())}. {remedy}"]
    lines += picture_rows([(letter, variant.picture) for letter, variant in shown])
    lines.append("")
    for letter, variant in shown:
        lines.append(f"{letter}  {_name(variant)} x{counts[variant]}  --symbol {_quoted(_example(result, variant))}")
    if rest := ordered[MOST_SHOWN:]:
        matches = sum(counts[variant] for variant in rest)
        lines.append(f"Smaller groups: {len(rest)} more, with {matches} in all. --json lists every one.")
    terminal.show_unwrapped(writable("\n".join(lines)))


def _name(variant: Variant) -> str:
    return f"{variant.symbol} variant {variant.number}"


def _example(result: Result, variant: Variant) -> str:
    from scip_spot.symbols.variants import best_example

    own = [match for match in result.matches if (match.symbol, match.variant) == (variant.symbol, variant.number)]
    best, box = best_example([match.polygon for match in own], [match.visible for match in own])
    return f"{_name(variant)}={own[best].file}@{own[best].page}:{','.join(f'{value:.1f}' for value in box)}"


def _quoted(word: str) -> str:
    """Windows' command prompt knows only double quotes."""
    return '"' + word.replace('"', '""') + '"' if os.name == "nt" else shlex.quote(word)
