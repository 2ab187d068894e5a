"""How the hot loops are compiled."""

from numba import njit

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# For small functions that allocate nothing. Counting references to their arrays would cost more than their work.
leaf = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", forceinline=True, _nrt=False)
