"""The program's entry point: settings for the whole process, which a library must not make. They halve a short run."""

import gc
import os
import sys


def launch() -> int:
    # We spread the work over the cores ourselves; these libraries' own threads would only spin beside ours.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    # A thread that leaves a short kernel would otherwise wait 5 ms for its turn in the interpreter.
    sys.setswitchinterval(0.0003)
    # Loading numba and PyMuPDF makes a million lasting objects, and scanning them again and again finds nothing.
    gc.set_threshold(300_000)

    from scip_spot.cli.main import main

    try:
        return main()
    finally:
        gc.freeze()
