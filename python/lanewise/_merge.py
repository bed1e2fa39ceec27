"""Merge and merge sort, of keys and of pairs: always stable."""

import numpy as np

from . import _core, _reduce, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand
from ._types import Array, Integer


def _row(call: Call, name: str, array: Operand) -> Operand:
    if len(array.shape) != 1:
        raise ValueError(f"{call.operation}: {name} has shape {array.shape}; give a 1-d array")
    return array


def _refuse_rounding(call: Call, items: Operand, type: str) -> None:
    if type not in _types.FLOATS or items.type not in _types.INTEGERS or items.size == 0:
        return
    exact_up_to = 2 ** (np.finfo(type).nmant + 1)
    if np.iinfo(items.type).max <= exact_up_to:
        return
    call.about_to_wait(f"integers must be checked before they become {type}")
    for extreme in (int(_reduce.min(items.source)), int(_reduce.max(items.source))):
        if abs(extreme) > exact_up_to:
            raise TypeError(
                f"{call.operation}: the inputs' common type is {type}, which may round {extreme}; give both one type"
            )


def _read_as_one_type(call: Call, given: list[Array], opened: list[Operand]) -> list[Operand]:
    """NumPy's type for the two laid end to end. An empty list, which NumPy takes for floats, has no say."""
    types = [
        each.type
        for each, array in zip(opened, given, strict=True)
        if each.size > 0 or not isinstance(array, list | tuple)
    ]
    type = call.library.usable(_types.name_of(np.result_type(*types or [opened[0].type])))
    for each in opened:
        _refuse_rounding(call, each, type)
    return [call.read(call.converted(each, type)) for each in opened]


def _read_sorted(call: Call, a: Array, b: Array, descending: bool, assume_sorted: bool) -> list[Operand]:
    inputs = _read_as_one_type(call, [a, b], [_row(call, "a", call.home), _row(call, "b", call.open("b", b))])
    if assume_sorted or call.home.place.is_capturing():  # A graph cannot wait for the answer.
        return inputs
    for name, keys in zip("ab", inputs, strict=True):
        try:
            _core.validate_sorted(call.scratch, keys, descending)
        except ValueError as fault:
            raise ValueError(f"{call.operation}: in {name}, {str(fault).partition(': ')[2]}") from None
    return inputs


def merge(
    a: Array,
    b: Array,
    *,
    descending: bool = False,
    assume_sorted: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """Two sorted 1-d arrays as one: what `sort` gives for the two concatenated, in one pass.

    Among equal items, those of `a` come first. An input that is not sorted is refused with the position of the fault.
    That check reads both inputs and waits for the answer; `assume_sorted` skips it, as does a graph being captured.

    >>> lw.merge([1, 2, 5], [2, 3])
    array([1, 2, 2, 3, 5])
    >>> lw.merge([4.0, 1.0, np.nan], [3], descending=True)
    array([ 4.,  3.,  1., nan])
    """
    call = Call("merge", "a", a, device, variant, block_size, tile)
    first, second = _read_sorted(call, a, b, bool(descending), assume_sorted)
    result = call.room((first.size + second.size,), first.type, call.open_out(out, first.type), dense=True)
    _core.merge(call.scratch, call.rung, bool(descending), first, second, result)
    return call.deliver(result, first.type, out)


def merge_pairs(
    a: Array,
    a_values: Array,
    b: Array,
    b_values: Array,
    *,
    descending: bool = False,
    assume_sorted: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """As `merge`, but a value moves with each key. Returns `(keys, values)`.

    `out` is an array for the keys, or a tuple with an array or None for each result.

    >>> lw.merge_pairs([1, 2, 2], [10, 11, 12], [2, 3], [20, 21])
    (array([1, 2, 2, 2, 3]), array([10, 11, 12, 20, 21]))
    """
    call = Call("merge_pairs", "a", a, device, variant, block_size, tile)
    keys = _read_sorted(call, a, b, bool(descending), assume_sorted)
    opened = [call.open("a_values", a_values), call.open("b_values", b_values)]
    for name, each, model in zip("ab", opened, keys, strict=True):
        if each.shape != model.shape:
            raise ValueError(f"merge_pairs: {name}_values has shape {each.shape}; {name} has {model.shape}")
    values = _read_as_one_type(call, [a_values, b_values], opened)
    types = [keys[0].type, values[0].type]
    outs, targets = call.open_outs(out, types)
    shape = (keys[0].size + keys[1].size,)
    rooms = [call.room(shape, type, target, dense=True) for type, target in zip(types, targets, strict=True)]
    _core.merge_pairs(
        call.scratch, call.rung, bool(descending), keys[0], values[0], keys[1], values[1], rooms[0], rooms[1]
    )
    return call.deliver(rooms[0], types[0], outs[0]), call.deliver(rooms[1], types[1], outs[1])


def merge_sort(
    a: Array,
    *,
    descending: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """What `sort` gives for a 1-d array, found by comparison. `out` may be `a` itself.

    >>> lw.merge_sort([3, 1, 2])
    array([1, 2, 3])
    """
    call = Call("merge_sort", "a", a, device, variant, block_size, tile)
    target = call.open_out(out, call.home.type)
    keys = call.read(_row(call, "a", call.home))
    result = call.room(keys.shape, keys.type, target, dense=True, replaces=keys)
    _core.merge_sort(call.scratch, call.rung, bool(descending), keys, result)
    return call.deliver(result, keys.type, out)


def merge_sort_pairs(
    keys: Array,
    values: Array,
    *,
    descending: bool = False,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """What `sort_pairs` gives for 1-d arrays, found by comparison. `out` is as there.

    >>> lw.merge_sort_pairs([5, 2, 5], [0.5, 0.25, 0.125])
    (array([2, 5, 5]), array([0.25 , 0.5  , 0.125]))
    """
    call = Call("merge_sort_pairs", "keys", keys, device, variant, block_size, tile)
    columns = [_row(call, "keys", call.home), call.open_values(values)]
    outs, targets = call.open_outs(out, [column.type for column in columns])
    inputs = [call.read(column) for column in columns]
    rooms = [
        call.room(column.shape, column.type, target, dense=True, replaces=column)
        for column, target in zip(inputs, targets, strict=True)
    ]
    _core.merge_sort_pairs(call.scratch, call.rung, bool(descending), inputs[0], inputs[1], rooms[0], rooms[1])
    return call.deliver(rooms[0], rooms[0].type, outs[0]), call.deliver(rooms[1], rooms[1].type, outs[1])
