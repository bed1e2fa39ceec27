"""Scan: running sums, minima and maxima."""

import operator
from typing import Any

from numpy.lib.array_utils import normalize_axis_index

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand, Operation
from ._types import Array, Integer


def _scan(
    call: Call,
    operation: Operation,
    items: Operand,
    axis: Integer | None,
    exclusive: bool,
    type: str,
    out: Operand | None,
) -> Operand:
    """Runs the kernel, and returns what it wrote."""
    shape = items.shape
    # NumPy scans a 0-d array as one item.
    along = None if axis is None else normalize_axis_index(operator.index(axis), len(shape) or 1, call.operation)
    if along is None or not shape:
        along, shape = None, (items.size,)
    items = call.read(items)
    result = call.room(shape, type, out, replaces=items)
    _core.scan(call.scratch, call.rung, items, result, operation, along, bool(exclusive))
    return result


def _extremes(call: Call, operation: Operation, axis: Integer | None, exclusive: bool, out: Array) -> Array:
    type = call.home.type
    # A boolean is a byte, and an exclusive minimum starts at 255.
    computed = "uint8" if type == "bool" else type
    return call.deliver(_scan(call, operation, call.home, axis, exclusive, computed, call.open_out(out)), type, out)


def cumsum(
    a: Array,
    axis: Integer | None = None,
    dtype: Any = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running sum along an axis, or of the flattened array, as `numpy.cumsum` gives it.

    Integers and booleans are added in 64 bits and floats in their own type, unless `dtype` or `out` names another.
    `out` may be `a` itself. With `exclusive`, each sum leaves out its own item, so the first is 0.

    >>> lw.cumsum([3, 1, 2])
    array([3, 4, 6])
    >>> lw.cumsum(np.array([[3, 1], [2, 4]], np.int32), axis=1, dtype=np.int32, exclusive=True)
    array([[0, 3],
           [0, 2]], dtype=int32)
    """
    call = Call("cumsum", "a", a, device, variant, block_size, tile)
    items, target = call.home, call.open_out(out)
    type = call.library.usable(_types.sum_type("cumsum", items.type, dtype, target))
    if (items.type, type) not in _types.SUM_KERNELS:
        items = call.converted(items, type)
    return call.deliver(_scan(call, Operation.sum, items, axis, exclusive, type, target), type, out)


def cummin(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running minimum along an axis, or of the flattened array. It stays NaN from the first NaN on.

    With an axis this is `numpy.minimum.accumulate`. With `exclusive`, each result leaves out its own item, so the
    first is the type's highest value.

    >>> lw.cummin([3, 1, 4, 0])
    array([3, 1, 1, 0])
    """
    return _extremes(Call("cummin", "a", a, device, variant, block_size, tile), Operation.min, axis, exclusive, out)


def cummax(
    a: Array,
    axis: Integer | None = None,
    out: Array = None,
    *,
    exclusive: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The running maximum along an axis, or of the flattened array. It stays NaN from the first NaN on.

    With an axis this is `numpy.maximum.accumulate`. With `exclusive`, each result leaves out its own item, so the
    first is the type's lowest value.

    >>> lw.cummax([3, 1, 4, 0])
    array([3, 3, 4, 4])
    """
    return _extremes(Call("cummax", "a", a, device, variant, block_size, tile), Operation.max, axis, exclusive, out)
