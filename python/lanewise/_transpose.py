"""Transposes that move the items, where the array libraries' own only change the strides."""

from . import _core
from ._call import Call
from ._catalog import Variant
from ._core import Operand
from ._types import Array, Integer, Shape


def _swapped_shape(call: Call, channels: bool) -> Shape:
    shape = call.home.shape
    rows = len(shape) - (3 if channels else 2)
    if rows < 0:
        needed = "rows, columns and channels" if channels else "rows and columns"
        raise ValueError(f"{call.operation}: a has shape {shape}; it needs {needed}")
    return (*shape[:rows], shape[rows + 1], shape[rows], *shape[rows + 2 :])


def _dense_copy(call: Call, items: Operand) -> Operand:
    copy = call.temporary(items.shape, items.type)
    _core.copy(items, copy)
    return copy


def _transposed(call: Call, channels: bool, out: Array) -> Array:
    shape = _swapped_shape(call, channels)
    target = call.open_out(out, call.home.type)
    items = call.read(call.home)
    if channels and not _core.has_dense_last_axis(items):
        items = _dense_copy(call, items)
    needs_dense = channels and target is not None and not _core.has_dense_last_axis(target)
    result = call.room(shape, items.type, target, dense=needs_dense)
    _core.transpose(call.scratch, call.rung, channels, items, result)
    return call.deliver(result, items.type, out)


def transpose(
    a: Array,
    *,
    channels: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The transpose of one matrix, as a new dense array. `matrix_transpose` takes a stack of them.

    With `channels`, a third axis of at most 16 bytes is part of the item, as the colours of a pixel are.

    >>> lw.transpose([[1, 2, 3], [4, 5, 6]])
    array([[1, 4],
           [2, 5],
           [3, 6]])
    """
    call = Call("transpose", "a", a, device, variant, block_size, tile, narrow_floats=True)
    if len(call.home.shape) > (3 if channels else 2):
        raise ValueError(
            f"transpose: a has shape {call.home.shape}; call matrix_transpose for a stack of matrices"
            + ("" if channels else ", or give channels=True for an image")
        )
    return _transposed(call, bool(channels), out)


def matrix_transpose(
    a: Array,
    *,
    channels: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """As `transpose`, for each matrix in the last two axes, or with `channels` in the two before the last.

    >>> lw.matrix_transpose([[[1, 2]], [[3, 4]]]).shape
    (2, 2, 1)
    """
    call = Call("matrix_transpose", "a", a, device, variant, block_size, tile, narrow_floats=True)
    return _transposed(call, bool(channels), out)


def transpose_in_place(
    a: Array,
    *,
    channels: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """As `matrix_transpose`, in the array's own memory. Returns a view of that with the new shape.

    `a` keeps its old shape, so use the result. A matrix that is not square must be C-contiguous.

    >>> lw.transpose_in_place(np.array([[1, 2, 3], [4, 5, 6]]))
    array([[1, 4],
           [2, 5],
           [3, 6]])
    """
    call = Call("transpose_in_place", "a", a, device, variant, block_size, tile, narrow_floats=True)
    home, library = call.home, call.library
    shape = _swapped_shape(call, bool(channels))
    try:
        library.check_out(a)
    except (TypeError, ValueError):
        raise TypeError("transpose_in_place: a cannot be written; call matrix_transpose for a new array") from None
    if shape != home.shape and not home.is_dense:
        raise ValueError(
            f"transpose_in_place: a has shape {home.shape}, which is not square, so it must be C-contiguous"
        )
    items = call.read(home)
    if items is home and not (library.writes_in_place and (not channels or _core.has_dense_last_axis(home))):
        items = _dense_copy(call, home)
    _core.transpose_in_place(call.scratch, call.rung, bool(channels), items)
    call.deliver(items, items.type, a)
    if shape == home.shape:
        return a
    return a.reshape(shape) if hasattr(a, "reshape") else a.__array_namespace__().reshape(a, shape)
