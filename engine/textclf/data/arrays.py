"""Conversions between Python, NumPy and Arrow, through buffers: pyarrow's own import pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from textclf.errors import DataError

Strings = Any  # A pyarrow Array or ChunkedArray of strings; pyarrow ships no types.
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]


def strings(values: Sequence[str]) -> Strings:
    # JSON may hold half of a surrogate pair, which UTF-8 cannot.
    encoded = [value.encode("utf-8", "replace") for value in values]
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    return pa.LargeStringArray.from_buffers(
        len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def require_strings(values: Sequence[Any]) -> None:
    for position, text in enumerate(values):
        if not isinstance(text, str):
            raise DataError("Not a text", f"item {position} is {text!r:.40}", "Give strings.")


def scalar(value: str) -> Any:
    return strings([value])[0]


def to_arrow(values: NDArray[Any]) -> Any:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else np.ascontiguousarray(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(data)])


def to_numpy(values: Any, null: int = 0) -> NDArray[Any]:
    """Booleans or signed integers."""
    if pa.types.is_boolean(values.type):
        return to_numpy(values.cast(pa.int8()), null).view(np.bool_)
    dtype = np.dtype(f"int{values.type.bit_width}")
    if values.null_count:
        values = pc.coalesce(values, to_arrow(np.array([null], dtype))[0])
    pieces = [
        np.frombuffer(chunk.buffers()[1], dtype, len(chunk), chunk.offset * dtype.itemsize)
        for chunk in chunks(values)
    ]
    return np.concatenate(pieces) if pieces else np.empty(0, dtype)


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The positions in some ranges, one range after another."""
    positions: Indices = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def chunks(values: Any) -> list[Any]:
    return [chunk for chunk in getattr(values, "chunks", [values]) if len(chunk)]


def keep(values: Strings, mask: Mask) -> Strings:
    """Filter chunk by chunk, so that chunks that lose no row are not copied."""
    kept, start = [], 0
    for chunk in chunks(values):
        wanted = mask[start : start + len(chunk)]
        kept.append(chunk if wanted.all() else chunk.filter(to_arrow(wanted)))
        start += len(chunk)
    return pa.chunked_array(kept, values.type)


def encode(values: Strings) -> tuple[list[str], Indices]:
    """The distinct values in order of first appearance, and each row's index into them (-1 for null)."""
    parts = chunks(values.dictionary_encode())
    if not parts:
        return [], np.empty(0, np.int64)
    codes = np.concatenate([to_numpy(part.indices, -1) for part in parts])
    return parts[-1].dictionary.to_pylist(), codes.astype(np.int64)
