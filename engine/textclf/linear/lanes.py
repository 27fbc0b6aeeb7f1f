"""The two innermost loops, with one class in each lane of a SIMD register.

A table has a row for each feature and a lane for each class. numba leaves loops over so few lanes scalar, so
these name LLVM's vector types themselves. Lanes never mix, and every CPU adds in the same order.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTHS = (1, 4, 8, 16)  # The widest fills a cache line.


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_: Any, table: Any, rows: Any, factors: Any, total: Any) -> Any:
    """total[:] = sum(table[row] * factors[row] for row in rows). Factors of None are all 1."""

    def generate(*call: Any) -> None:
        for lanes in _each_width(*call):
            running = cgutils.alloca_once_value(lanes.builder, lanes.vector(None))
            with lanes.each_row() as row:
                term = lanes.scaled(lanes.load(lanes.table, row), row)
                lanes.builder.store(lanes.builder.fadd(lanes.builder.load(running), term), running)
            lanes.store(lanes.builder.load(running), lanes.operand)

    return types.void(table, rows, factors, total), generate


@intrinsic  # type: ignore[untyped-decorator]
def add_to_rows(_: Any, table: Any, rows: Any, factors: Any, step: Any) -> Any:
    """for row in rows: table[row] += step * factors[row]"""

    def generate(*call: Any) -> None:
        for lanes in _each_width(*call):
            change = lanes.load(lanes.operand)
            with lanes.each_row() as row:
                updated = lanes.builder.fadd(lanes.load(lanes.table, row), lanes.scaled(change, row))
                lanes.store(updated, lanes.table, row)

    return types.void(table, rows, factors, step), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring array[index] into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        view, number = context.make_array(signature.args[0])(context, builder, values[0]), _FIRST.type
        offset = builder.mul(values[1], builder.extract_value(view.strides, 0))
        address = builder.gep(builder.bitcast(view.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, number(0), number(3), number(1)])  # To read, to keep, as data.

    return types.void(array, types.intp), generate


_FIRST = ir.IntType(32)(0)


class _Lanes:
    """Writes the instructions for one width. Arrays are contiguous: float32, but for int32 rows."""

    def __init__(self, builder: Any, arrays: list[Any], width: int) -> None:
        self.builder, self.vector = builder, ir.VectorType(ir.FloatType(), width)
        self.table, self._rows, self._factors, self.operand = arrays

    @contextmanager
    def each_row(self) -> Iterator[Any]:
        with cgutils.for_range(self.builder, self._rows.nitems) as loop:
            yield self._item(self._rows, loop.index)

    def load(self, array: Any, row: Any = _FIRST) -> Any:
        return self.builder.load(self._address(array, row), align=4)

    def store(self, value: Any, array: Any, row: Any = _FIRST) -> None:
        self.builder.store(value, self._address(array, row), align=4)

    def scaled(self, value: Any, row: Any) -> Any:
        if self._factors is None:
            return value
        factor = self.builder.insert_element(self.vector(None), self._item(self._factors, row), _FIRST)
        from_first_lane = ir.VectorType(_FIRST.type, self.vector.count)(None)
        return self.builder.fmul(value, self.builder.shuffle_vector(factor, factor, from_first_lane))

    def _item(self, array: Any, index: Any) -> Any:
        return self.builder.load(self.builder.gep(array.data, [index]))

    def _address(self, array: Any, row: Any) -> Any:
        return self.builder.gep(self.builder.bitcast(array.data, self.vector.as_pointer()), [row])


def _each_width(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[_Lanes]:
    """A branch for each width that the table may have, so that one compilation serves every task."""
    arrays = [
        None if kind == types.none else context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, values, strict=True)
    ]
    actual = builder.extract_value(arrays[0].shape, 1)  # type: ignore[union-attr]
    for width in WIDTHS:
        with builder.if_then(builder.icmp_signed("==", actual, actual.type(width))):
            yield _Lanes(builder, arrays, width)
