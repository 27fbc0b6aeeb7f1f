"""Handing freed memory back to the system."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Allocators keep what each thread frees. After a few jobs on a large set, that outweighs the set."""
    try:
        yield
    finally:
        pa.default_memory_pool().release_unused()
        if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
            trim(0)
