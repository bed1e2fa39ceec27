"""Reduce: one value for a whole array, or one for each line along an axis."""

import operator
from typing import Any, TypeAlias

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand, Operation
from ._types import Array, Integer, Shape

Axes: TypeAlias = Integer | tuple[Integer, ...] | None

_POSITIONS = (Operation.argmin, Operation.argmax)


def _checked_axes(call: Call, axis: Axes) -> Shape | None:
    """In rising order, or None for all of them."""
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


def _reduce(
    call: Call, operation: Operation, items: Operand, axes: Shape | None, keepdims: bool, type: str, out: Operand | None
) -> Operand:
    """Runs the kernels, and returns what they wrote."""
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


def _extreme(call: Call, operation: Operation, axis: Axes, out: Array, keepdims: bool) -> Array:
    type = call.home.type
    written = _reduce(call, operation, call.home, _checked_axes(call, axis), keepdims, type, call.open_out(out))
    return call.deliver(written, type, out)


def _position(call: Call, operation: Operation, axis: Integer | None, out: Array, keepdims: bool) -> Array:
    if isinstance(axis, tuple):
        raise TypeError(f"{call.operation}: axis is {axis}; give one axis or None")
    axes = _checked_axes(call, axis)
    type = call.index_type(call.home.shape[axes[0]] if axes else call.home.size)
    written = _reduce(call, operation, call.home, axes, keepdims, "int64", call.open_out(out))
    return call.deliver(written, type, out)


def sum(
    a: Array,
    axis: Axes = None,
    dtype: Any = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The sum of all items, or of those along some axes, as `numpy.sum` gives it.

    Integers and booleans are added in 64 bits and floats in their own type, unless `dtype` or `out` names another.
    Floats are added in pairs, in an order that gives the same bits on the CPU and on any GPU.

    >>> lw.sum(np.array([[1, 2], [3, 4]], np.uint8), axis=0)
    array([4, 6], dtype=uint64)
    >>> lw.sum(np.float32([0.5, 0.25]), dtype=np.float64)
    np.float64(0.75)
    """
    call = Call("sum", "a", a, device, variant, block_size, tile)
    axes = _checked_axes(call, axis)
    items, target = call.home, call.open_out(out)
    type = computed = call.library.usable(_types.sum_type("sum", items.type, dtype, target))
    if (items.type, type) not in _types.SUM_KERNELS:
        if items.type in _types.FLOATS or type in _types.FLOATS:
            items = call.converted(items, type)
        else:
            computed = "int64"  # Narrowing the few results costs less than converting every item.
    return call.deliver(_reduce(call, Operation.sum, items, axes, keepdims, computed, target), type, out)


def min(
    a: Array,
    axis: Axes = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The least item, or the least along some axes, as `numpy.min` gives it: NaN wins, and no items is an error.

    >>> lw.min([[3, 1], [2, 4]])
    np.int64(1)
    >>> lw.min([[3, 1], [2, 4]], axis=1)
    array([1, 2])
    """
    return _extreme(Call("min", "a", a, device, variant, block_size, tile), Operation.min, axis, out, keepdims)


def max(
    a: Array,
    axis: Axes = None,
    out: Array = None,
    keepdims: bool = False,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The greatest item, or the greatest along some axes, as `numpy.max` gives it: NaN wins, and no items is an error.

    >>> lw.max([[3, 1], [2, 4]])
    np.int64(4)
    >>> lw.max([[3, 1], [2, 4]], axis=1)
    array([3, 4])
    """
    return _extreme(Call("max", "a", a, device, variant, block_size, tile), Operation.max, axis, out, keepdims)


def argmin(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The position of the first least item, or of the first NaN, as `numpy.argmin` gives it.

    With no axis, that is a position in the flattened array.

    >>> lw.argmin([7, 2, 2])
    np.int64(1)
    """
    return _position(Call("argmin", "a", a, device, variant, block_size, tile), Operation.argmin, axis, out, keepdims)


def argmax(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    keepdims: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The position of the first greatest item, or of the first NaN, as `numpy.argmax` gives it.

    With no axis, that is a position in the flattened array.

    >>> lw.argmax([2, 7, 7])
    np.int64(1)
    """
    return _position(Call("argmax", "a", a, device, variant, block_size, tile), Operation.argmax, axis, out, keepdims)
