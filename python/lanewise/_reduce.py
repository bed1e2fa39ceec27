"""Reduce: one value for a whole array, or one for each line along an axis or each segment."""

import operator
from typing import Any, TypeAlias

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand, Operation
from ._segments import check_flat, read_segments
from ._types import Array, Integer, Shape

Axes: TypeAlias = Integer | tuple[Integer, ...] | None

_POSITIONS = (Operation.argmin, Operation.argmax)


def _checked_axes(call: Call, axis: Axes, segments: Array) -> Shape | None:
    """In rising order, or None for all of them."""
    if segments is not None:
        check_flat(call, axis)
    if axis is None:
        return None
    rank = len(call.home.shape)
    if isinstance(axis, tuple):
        axes = tuple(sorted(normalize_axis_tuple([operator.index(each) for each in axis], rank, call.operation)))
    else:
        # NumPy lets a 0-d array have an axis 0.
        axes = (normalize_axis_index(operator.index(axis), rank or 1, call.operation),)
    return axes if len(axes) < rank else None


def _with_ones(shape: Shape, axes: Shape) -> Shape:
    return tuple(1 if axis in axes else extent for axis, extent in enumerate(shape))


def _reduce_segments(
    call: Call, operation: Operation, items: Operand, segments: Array, keepdims: bool, type: str, out: Operand | None
) -> Operand:
    if keepdims:
        raise ValueError(f"{call.operation}: both keepdims and segments are given; the result has one dimension")
    items, offsets = call.read(items), read_segments(call, segments)
    result = call.room((offsets.size - 1,), type, out, dense=True)
    _core.reduce_segments(call.scratch, call.rung, items, result, operation, offsets)
    return result


def _reduce(
    call: Call,
    operation: Operation,
    items: Operand,
    axes: Shape | None,
    segments: Array,
    keepdims: bool,
    type: str,
    out: Operand | None,
) -> Operand:
    """Runs the kernels, and returns what they wrote."""
    if segments is not None:
        return _reduce_segments(call, operation, items, segments, keepdims, type, out)
    if axes is None:
        if not items.is_dense and operation not in _POSITIONS:
            items = items.in_memory_order()
        items = call.read(items)
        result = call.room((1,) * len(items.shape) if keepdims else (), type, out)
        _core.reduce(call.scratch, call.rung, items, result, operation, None)
        return result

    items, shape = call.read(items), items.shape
    kept = tuple(extent for axis, extent in enumerate(shape) if axis not in axes)
    result = call.room(_with_ones(shape, axes) if keepdims else kept, type, out)
    if not axes:
        _core.reduce(call.scratch, call.rung, items.with_unit_axes([0]), result, operation, 0)
        return result
    # One pass for each axis. The longest goes first, so that little is left for the others.
    *earlier, last = sorted(axes, key=shape.__getitem__, reverse=True)
    for axis in earlier:
        partial = call.temporary(_with_ones(items.shape, (axis,)), type)
        _core.reduce(call.scratch, call.rung, items, partial, operation, axis)
        items = partial
    target = result.with_unit_axes(axes) if earlier and not keepdims else result
    _core.reduce(call.scratch, call.rung, items, target, operation, last)
    return result


def _extreme(call: Call, operation: Operation, axis: Axes, out: Array, keepdims: bool, segments: Array) -> Array:
    type = call.home.type
    # A boolean is a byte, and the minimum of an empty segment is 255.
    computed = "uint8" if type == "bool" and segments is not None else type
    axes = _checked_axes(call, axis, segments)
    written = _reduce(call, operation, call.home, axes, segments, keepdims, computed, call.open_out(out))
    return call.deliver(written, type, out)


def _position(
    call: Call, operation: Operation, axis: Integer | None, out: Array, keepdims: bool, segments: Array
) -> Array:
    if isinstance(axis, tuple):
        raise TypeError(f"{call.operation}: axis is {axis}; give one axis or None")
    axes = _checked_axes(call, axis, segments)
    type = call.index_type(call.home.shape[axes[0]] if axes else call.home.size)
    written = _reduce(call, operation, call.home, axes, segments, keepdims, "int64", call.open_out(out))
    return call.deliver(written, type, out)


def sum(
    a: Array,
    axis: Axes = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The sum of all items, or of those along some axes, as `numpy.sum` gives it.

    Integers and booleans are added in 64 bits and floats in their own type, unless `dtype` or `out` names another.
    Floats are added in pairs, in an order that gives the same bits on the CPU and on any GPU.

    `segments` is a row of integer offsets, as for `sort`. The result then has the sum of each part of the flattened
    array, 0 for an empty one, and its bits repeat from run to run on one device model.

    >>> lw.sum(np.array([[1, 2], [3, 4]], np.uint8), axis=0)
    array([4, 6], dtype=uint64)
    >>> lw.sum(np.float32([0.5, 0.25]), dtype=np.float64)
    np.float64(0.75)
    >>> lw.sum([3, 1, 2, 7], segments=[0, 3, 3, 4])
    array([6, 0, 7])
    """
    call = Call("sum", "a", a, device, variant, block_size, tile)
    axes = _checked_axes(call, axis, segments)
    items, target = call.home, call.open_out(out)
    type = computed = call.library.usable(_types.sum_type("sum", items.type, dtype, target))
    if (items.type, type) not in _types.SUM_KERNELS:
        if items.type in _types.FLOATS or type in _types.FLOATS:
            items = call.converted(items, type)
        else:
            computed = "int64"  # Narrowing the few results costs less than converting every item.
    return call.deliver(_reduce(call, Operation.sum, items, axes, segments, keepdims, computed, target), type, out)


def min(
    a: Array,
    axis: Axes = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The least item, or the least along some axes, as `numpy.min` gives it: NaN wins, and no items is an error.

    With `segments`, as for `sum`, an empty one gives the type's highest value.

    >>> lw.min([[3, 1], [2, 4]])
    np.int64(1)
    >>> lw.min([[3, 1], [2, 4]], axis=1)
    array([1, 2])
    """
    call = Call("min", "a", a, device, variant, block_size, tile)
    return _extreme(call, Operation.min, axis, out, keepdims, segments)


def max(
    a: Array,
    axis: Axes = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The greatest item, or the greatest along some axes, as `numpy.max` gives it: NaN wins, and no items is an error.

    With `segments`, as for `sum`, an empty one gives the type's lowest value.

    >>> lw.max([[3, 1], [2, 4]])
    np.int64(4)
    >>> lw.max([[3, 1], [2, 4]], axis=1)
    array([3, 4])
    """
    call = Call("max", "a", a, device, variant, block_size, tile)
    return _extreme(call, Operation.max, axis, out, keepdims, segments)


def argmin(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The position of the first least item, or of the first NaN, as `numpy.argmin` gives it.

    With no axis, that is a position in the flattened array. So it is with `segments`, where an empty one gives -1.

    >>> lw.argmin([7, 2, 2])
    np.int64(1)
    """
    call = Call("argmin", "a", a, device, variant, block_size, tile)
    return _position(call, Operation.argmin, axis, out, keepdims, segments)


def argmax(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    segments: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The position of the first greatest item, or of the first NaN, as `numpy.argmax` gives it.

    With no axis, that is a position in the flattened array. So it is with `segments`, where an empty one gives -1.

    >>> lw.argmax([2, 7, 7])
    np.int64(1)
    """
    call = Call("argmax", "a", a, device, variant, block_size, tile)
    return _position(call, Operation.argmax, axis, out, keepdims, segments)
