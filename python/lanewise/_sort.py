"""Radix sort: keys, pairs and positions, always stable."""

import operator
from typing import Literal, NamedTuple, TypeAlias, get_args

from numpy.lib.array_utils import normalize_axis_index

from . import _core
from ._call import Call, whole_number
from ._catalog import Variant
from ._core import Operand
from ._segments import read_segments
from ._types import Array, Integer, Shape

Kind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"]
_KINDS = get_args(Kind)
_INDEX_TYPES = ("int64", "uint64", "int32", "uint32")


class _Order(NamedTuple):
    descending: bool
    axis: int | None  # None is the flattened array.
    segments: Operand | None
    start_bit: int
    end_bit: int | None

    def result_shape(self, keys: Operand) -> Shape:
        return (keys.size,) if self.axis is None else keys.shape


def _order(
    call: Call,
    axis: Integer | None,
    kind: object,
    descending: bool | None,
    segments: Array,
    start_bit: Integer,
    end_bit: Integer | None,
) -> _Order:
    name, shape = call.operation, call.home.shape
    if kind is not None and kind not in _KINDS:
        raise ValueError(f"{name}: kind is {kind!r}; give one of {', '.join(_KINDS)}, which are all stable here")
    first_bit = whole_number(name, "start_bit", start_bit, 0, 63)
    past_bit = None if end_bit is None else whole_number(name, "end_bit", end_bit, 1, 64)
    along = None
    if axis is not None:
        # NumPy's argsort takes a 0-d array as one item, and its sort does not.
        along = normalize_axis_index(operator.index(axis), len(shape) or int(name == "argsort"), name)
        if len(shape) <= 1:
            along = None
    if segments is not None and along is not None:
        raise ValueError(f"{name}: segments is given for keys of shape {shape}; give axis=None to flatten them")
    offsets = None if segments is None else read_segments(call, segments)
    return _Order(bool(descending), along, offsets, first_bit, past_bit)


def sort(
    a: Array,
    axis: Integer | None = -1,
    kind: Kind | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    segments: Array = None,
    start_bit: Integer = 0,
    end_bit: Integer | None = None,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The items in order along an axis, or with None flattened, as `numpy.sort(a, axis, "stable")` gives them.

    The sort is stable whatever `kind` and `stable` say, and also when `descending`. -0.0 equals 0.0, every NaN comes
    last in both directions, and each item keeps its bits. `out` may be `a` itself.

    `segments` is a row of integer offsets that runs from 0 to the number of items and never decreases. It cuts a 1-d
    or flattened array into parts that are sorted apart. If it is on a GPU the call waits to check it, except while a
    graph is being captured: then it must be right at every replay.

    Integers can be compared on only their bits `start_bit` to `end_bit - 1`. A signed type's top bit is still a sign.

    >>> lw.sort([[3, 1, 2], [0, 5, 4]])
    array([[1, 2, 3],
           [0, 4, 5]])
    >>> lw.sort([1.0, np.nan, 3.0], descending=True)
    array([ 3.,  1., nan])
    >>> lw.sort([9, 8, 3, 1, 2], segments=[0, 2, 5])
    array([8, 9, 1, 2, 3])
    >>> lw.sort([13, 2, 7, 4], end_bit=1)  # The even ones first.
    array([ 2,  4, 13,  7])
    """
    call = Call("sort", "a", a, device, variant, block_size, tile)
    order = _order(call, axis, kind, descending, segments, start_bit, end_bit)
    target = call.open_out(out, call.home.type)
    keys = call.read(call.home)
    result = call.room(order.result_shape(keys), keys.type, target, dense=True, replaces=keys)
    _core.sort(call.scratch, call.rung, order, keys, result)
    return call.deliver(result, keys.type, out)


def argsort(
    a: Array,
    axis: Integer | None = -1,
    kind: Kind | None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    segments: Array = None,
    start_bit: Integer = 0,
    end_bit: Integer | None = None,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The position that each item of `sort` had, as `numpy.argsort(a, axis, "stable")` gives it.

    Equal items keep their order, also when `descending`. With `segments`, positions count from the start of the whole
    array. They are int64, unless `out` is of int32, uint32 or uint64.

    >>> lw.argsort([30, 10, 30, 20])
    array([1, 3, 0, 2])
    >>> lw.argsort([30, 10, 30, 20], descending=True)
    array([0, 2, 3, 1])
    >>> lw.argsort([9, 8, 3, 1, 2], segments=[0, 2, 5])
    array([1, 0, 3, 4, 2])
    """
    call = Call("argsort", "a", a, device, variant, block_size, tile)
    order = _order(call, axis, kind, descending, segments, start_bit, end_bit)
    shape = order.result_shape(call.home)
    target = call.open_out(out)
    type = call.index_type(shape[order.axis or 0]) if target is None else target.type
    if type not in _INDEX_TYPES:
        raise TypeError(f"argsort: out has items of {type}; give one of {', '.join(_INDEX_TYPES)}")
    keys = call.read(call.home)
    indices = call.room(shape, type, target, dense=True)
    _core.argsort(call.scratch, call.rung, order, keys, indices)
    return call.deliver(indices, type, out)


def sort_pairs(
    keys: Array,
    values: Array,
    axis: Integer | None = -1,
    *,
    descending: bool | None = False,
    segments: Array = None,
    start_bit: Integer = 0,
    end_bit: Integer | None = None,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """As `sort`, but a value moves with each key. Returns `(keys, values)`.

    `values` has the shape of the keys, and any item type. `out` is an array for the keys, or a tuple with an array or
    None for each result. Each may be its input itself.

    >>> lw.sort_pairs([5, 2, 5], [0.5, 0.25, 0.125])
    (array([2, 5, 5]), array([0.25 , 0.5  , 0.125]))
    """
    call = Call("sort_pairs", "keys", keys, device, variant, block_size, tile)
    columns = [call.home, call.open_values(values)]
    order = _order(call, axis, None, descending, segments, start_bit, end_bit)
    outs, targets = call.open_outs(out, [column.type for column in columns])
    inputs = [call.read(column) for column in columns]
    rooms = [
        call.room(order.result_shape(column), column.type, target, dense=True, replaces=column)
        for column, target in zip(inputs, targets, strict=True)
    ]
    _core.sort_pairs(call.scratch, call.rung, order, inputs[0], inputs[1], rooms[0], rooms[1])
    return call.deliver(rooms[0], rooms[0].type, outs[0]), call.deliver(rooms[1], rooms[1].type, outs[1])
