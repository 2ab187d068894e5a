"""Write scip_spot/run/kernels.txt, by noting the kernels that a search calls: python training/list_kernels.py [FILE]"""

import sys
from pathlib import Path
from typing import Any
from unittest.mock import patch

from numba.core.dispatcher import Dispatcher

import scip_spot
from scip_spot.run.compiling import EXPECTED

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
HEADING = "# Written by training/list_kernels.py"


def kernels_called() -> list[str]:
    """A line for each that Python calls, whether it is compiled or cached. Those that they call come with them.

    One that another of them calls is put last, where the helpers start, or both processes would compile it.
    """
    called, compile_kernel, depth = [], Dispatcher.compile, 0

    def note(kernel: Any, types: Any) -> Any:
        nonlocal depth
        if not depth:
            called.append((kernel.py_func, types))
        depth += 1
        try:
            return compile_kernel(kernel, types)
        finally:
            depth -= 1

    examples, _ = scip_spot.read_symbols(EXAMPLES / "symbols")
    with patch.object(Dispatcher, "compile", note):
        scip_spot.find(EXAMPLES / "office.pdf", examples, pages=[1], jobs=1)
    shared = {name for function, _ in called for name in function.__code__.co_names}
    called.sort(key=lambda each: each[0].__name__ in shared)
    return [f"{function.__module__} {function.__name__} {types!r}" for function, types in called]


if __name__ == "__main__":
    file = Path(sys.argv[1]) if sys.argv[1:] else EXPECTED
    file.write_text("\n".join([HEADING, *kernels_called(), ""]), encoding="utf-8", newline="\n")
