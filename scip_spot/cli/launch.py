"""The program's entry point: settings for the whole process, which a library must not make."""

import gc
import os
import sys

# A thread that leaves a short kernel would otherwise wait 5 ms for its turn in the interpreter.
SWITCH_INTERVAL_S = 0.0003
# Loading numba and PyMuPDF makes a million lasting objects, and scanning them again and again finds nothing.
OBJECTS_A_COLLECTION = 300_000


def launch() -> int:
    tune_process()
    from scip_spot.cli.main import main

    try:
        return main()
    finally:
        gc.freeze()


def tune_process() -> None:
    """Call it before numpy is imported."""
    # We spread the work over the cores ourselves; these libraries' own threads would only spin beside ours.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.set_threshold(OBJECTS_A_COLLECTION)
