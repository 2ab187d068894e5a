"""The program's entry point: settings for the whole process, which a library must not make. They halve a short run."""

import gc
import os
import sys

OTHER_SEARCHES = ("compare", "index", "rank", "evaluate")


def launch() -> int:
    _tune()
    from scip_spot.api.compiling import preparations
    from scip_spot.cli.main import main

    if sys.argv[1:2] == ["find"]:
        preparations.append(_load_kernels_quickly)
    elif sys.argv[1:] and sys.argv[1] in OTHER_SEARCHES and "--help" not in sys.argv:
        _load_kernels_quickly()
    try:
        return main()
    finally:
        gc.freeze()


def set_up_search() -> None:
    """For a process that the review page starts to search in."""
    _tune()
    _load_kernels_quickly()


def _tune() -> None:
    # We spread the work over the cores ourselves; these libraries' own threads would only spin beside ours.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    # A thread that leaves a short kernel would otherwise wait 5 ms for its turn in the interpreter.
    sys.setswitchinterval(0.0003)
    # Loading numba and PyMuPDF makes a million lasting objects, and scanning them again and again finds nothing.
    gc.set_threshold(300_000)

    from scip_spot.api.parallel.forking import allow_forking

    allow_forking()


def _load_kernels_quickly() -> None:
    from scip_spot.cli.kernel_cache import provide_kernel_cache
    from scip_spot.cli.kernel_loading import load_kernels_directly

    provide_kernel_cache()
    load_kernels_directly()
