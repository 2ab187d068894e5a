"""The program's entry point: settings for the whole process, which a library must not make."""

import gc
import os
import signal
import sys
import threading
from importlib import import_module

# A thread that leaves a short kernel would otherwise wait 5 ms for its turn in the interpreter.
SWITCH_INTERVAL_S = 0.0003
# Loading numba and PyMuPDF makes a million lasting objects, and scanning them again and again finds nothing.
OBJECTS_A_COLLECTION = 300_000
INTERRUPTED = 130
_RETRY_S = 0.05
_BLAS = "scipy.linalg.cython_blas"


def launch() -> int:
    presses: list[int] = []
    try:
        _watch_ctrl_c(presses)
        tune_process()
        if sys.argv[1:2] == ["find"] and "--help" not in sys.argv:
            _load_numba_without_blas()
        from scip_spot.cli.main import main

        return main()
    except BaseException:
        # A library that is interrupted as it loads raises whatever it likes.
        if presses:
            return INTERRUPTED
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Nothing is left to stop.
        gc.freeze()


def _watch_ctrl_c(presses: list[int]) -> None:
    def note(number: int, _: object) -> None:
        presses.append(number)
        raise KeyboardInterrupt

    def press_again(unraisable: "sys.UnraisableHookArgs") -> None:
        """Within a finaliser or a callback from C, Python would print the interruption and go on."""
        if unraisable.exc_type is KeyboardInterrupt:
            threading.Timer(_RETRY_S, signal.raise_signal, [signal.SIGINT]).start()
        elif not presses:
            sys.__unraisablehook__(unraisable)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job ignores it.
        signal.signal(signal.SIGINT, note)
        sys.unraisablehook = press_again


def _load_numba_without_blas() -> None:
    """numba would import all of SciPy's linear algebra, only to choose how a kernel's `np.correlate` is summed."""
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        import_module("numba.np.arraymath")
    finally:
        del sys.modules[_BLAS]


def tune_process() -> None:
    """Call it before numpy is imported."""
    # We spread the work over the cores ourselves; these libraries' own threads would only spin beside ours.
    for name in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(name, "1")
    sys.setswitchinterval(SWITCH_INTERVAL_S)
    gc.set_threshold(OBJECTS_A_COLLECTION)
