"""Scan: running sums, minima and maxima."""

import operator
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand, Operation
from ._segments import check_flat, read_segments
from ._types import Array, Integer


def _scan(
    call: Call,
    operation: Operation,
    items: Operand,
    axis: Integer | None,
    exclusive: bool,
    segments: Array,
    type: str,
    out: Operand | None,
) -> Operand:
    """Runs the kernel, and returns what it wrote."""
    if segments is not None:
        check_flat(call, axis)
        axis = None
    shape = items.shape
    # NumPy scans a 0-d array as one item.
    along = None if axis is None else normalize_axis_index(operator.index(axis), len(shape) or 1, call.operation)
    if along is None or not shape:
        along, shape = None, (items.size,)
    items = call.read(items)
    offsets = None if segments is None else read_segments(call, segments)
    result = call.room(shape, type, out, dense=offsets is not None, replaces=items)
    _core.scan(call.scratch, call.rung, items, result, operation, along, bool(exclusive), offsets)
    return result


def _extremes(
    call: Call, operation: Operation, axis: Integer | None, exclusive: bool, out: Array, segments: Array
) -> Array:
    type = call.home.type
    # A boolean is a byte, and an exclusive minimum starts at 255.
    computed = "uint8" if type == "bool" else type
    written = _scan(call, operation, call.home, axis, exclusive, segments, computed, call.open_out(out))
    return call.deliver(written, type, out)


def cumsum(
    a: Array,
    axis: Integer | None = None,
    dtype: Any = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running sum along an axis, or of the flattened array, as `numpy.cumsum` gives it.

    Integers and booleans are added in 64 bits and floats in their own type, unless `dtype` or `out` names another.
    `out` may be `a` itself. With `exclusive`, each sum leaves out its own item, so the first is 0.
    `segments` is a row of integer offsets into the flattened array, as for `sort`. The sum starts afresh at each.

    >>> lw.cumsum([3, 1, 2])
    array([3, 4, 6])
    >>> lw.cumsum([3, 1, 2, 7], segments=[0, 2, 4])
    array([3, 4, 2, 9])
    >>> lw.cumsum(np.array([[3, 1], [2, 4]], np.int32), axis=1, dtype=np.int32, exclusive=True)
    array([[0, 3],
           [0, 2]], dtype=int32)
    """
    call = Call("cumsum", "a", a, device, variant, block_size, tile)
    items, target = call.home, call.open_out(out)
    type = call.library.usable(_types.sum_type("cumsum", items.type, dtype, target))
    if (items.type, type) not in _types.SUM_KERNELS:
        items = call.converted(items, type)
    return call.deliver(_scan(call, Operation.sum, items, axis, exclusive, segments, type, target), type, out)


def cummin(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running minimum along an axis, or of the flattened array. It stays NaN from the first NaN on.

    With an axis this is `numpy.minimum.accumulate`. With `exclusive`, each result leaves out its own item, so the
    first is the type's highest value. It starts afresh at each of `segments`, as in `cumsum`.

    >>> lw.cummin([3, 1, 4, 0])
    array([3, 1, 1, 0])
    """
    call = Call("cummin", "a", a, device, variant, block_size, tile)
    return _extremes(call, Operation.min, axis, exclusive, out, segments)


def cummax(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running maximum along an axis, or of the flattened array. It stays NaN from the first NaN on.

    With an axis this is `numpy.maximum.accumulate`. With `exclusive`, each result leaves out its own item, so the
    first is the type's lowest value. It starts afresh at each of `segments`, as in `cumsum`.

    >>> lw.cummax([3, 1, 4, 0])
    array([3, 3, 4, 4])
    """
    call = Call("cummax", "a", a, device, variant, block_size, tile)
    return _extremes(call, Operation.max, axis, exclusive, out, segments)
