"""Select, unique and run-length encoding. NumPy's own `select` and `unique` do other things, hence the longer names."""

import math
import numbers
from fractions import Fraction

import numpy as np

from . import _core
from ._call import Call
from ._catalog import Variant
from ._core import Comparison, Operand
from ._libraries import NUMPY
from ._types import Array, Integer

_COMPARISONS = {
    "<": Comparison.lt,
    "<=": Comparison.le,
    "==": Comparison.eq,
    "!=": Comparison.ne,
    ">=": Comparison.ge,
    ">": Comparison.gt,
}


def _comparison(where: object) -> Comparison:
    for symbol, comparison in _COMPARISONS.items():
        if isinstance(where, str) and where in (symbol, comparison.name):
            return comparison
    raise ValueError(f"select_where: where is {where!r}; give one of {', '.join(_COMPARISONS)}")


def _as_two_floats(call: Call, value: Array) -> tuple[float, float]:
    """Their sum is the value, even where that has 64 significant bits."""
    if not isinstance(value, np.generic) and getattr(value, "shape", None) == ():
        value = call.fetch_number("value", value)  # Such as a tensor's mean.
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"select_where: value is a {type(value).__name__}; give one real number")
    try:
        nearest = float(value)
    except OverflowError:
        raise ValueError("select_where: value is too large for a float64; give a smaller one, or an infinity") from None
    if not math.isfinite(nearest) or not isinstance(value, numbers.Rational | np.longdouble):
        return nearest, 0.0
    ratio = value.as_integer_ratio() if isinstance(value, np.longdouble) else (value.numerator, value.denominator)
    return nearest, float(Fraction(*map(int, ratio)) - Fraction(nearest))


def _prepare(call: Call) -> tuple[Operand, Operand, Operand]:
    """The input, room for all of it, and room for the count."""
    call.about_to_wait("the size of the result depends on the items")
    items = call.read(call.home)
    return items, call.temporary((items.size,), items.type), call.temporary((1,), "int64")


def _trimmed(call: Call, written: Operand, count: Operand, type: str) -> Array:
    """Waits for the count, and copies that many items, so that the result does not hold on to the rest."""
    on_host = np.empty(1, np.int64)
    _core.copy(count, NUMPY.open(on_host))
    return call.deliver(_core.first_items(written, int(on_host[0])), type, copy=True)


def select_where(
    a: Array,
    where: str,
    value: Array,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The items that compare so with the value, flat and in their order, as `a[a < value]` gives them.

    `where` is "<", "<=", "==", "!=", ">=" or ">", or "lt", "le" and so on. Integers are compared with the value
    exactly. For floats it is first rounded to their type. The call waits, to learn the size of its result.

    >>> lw.select_where([5, 1, 8, 3], "<", 5)
    array([1, 3])
    """
    call = Call("select_where", "a", a, device, variant, block_size, tile)
    items, kept, count = _prepare(call)
    rule = _comparison(where), _as_two_floats(call, value)
    _core.select(call.scratch, call.rung, items, kept, count, *rule)
    return _trimmed(call, kept, count, items.type)


def select_flagged(
    a: Array,
    flags: Array,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The items whose flag is true or not zero, flat and in their order, as `a[flags != 0]` gives them.

    `flags` has the shape of `a`. The call waits, to learn the size of its result.

    >>> lw.select_flagged([5, 1, 8, 3], [True, False, True, False])
    array([5, 8])
    """
    call = Call("select_flagged", "a", a, device, variant, block_size, tile)
    marks = call.open("flags", flags)
    if marks.shape != call.home.shape:
        raise ValueError(f"select_flagged: flags has shape {marks.shape}; the items have {call.home.shape}")
    items, kept, count = _prepare(call)
    marks = call.read(marks if marks.type in ("int8", "uint8") else call.converted(marks, "bool"))
    _core.select_flagged(call.scratch, call.rung, items, marks, kept, count)
    return _trimmed(call, kept, count, items.type)


def unique_consecutive(
    a: Array,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The first item of each run of equal neighbours, flat and in their order. For sorted items that is `np.unique`.

    -0.0 equals 0.0, and all NaNs are equal. The call waits, to learn the size of its result.

    >>> lw.unique_consecutive([7, 7, 2, 7])
    array([7, 2, 7])
    """
    call = Call("unique_consecutive", "a", a, device, variant, block_size, tile)
    items, kept, count = _prepare(call)
    _core.unique(call.scratch, call.rung, items, kept, count)
    return _trimmed(call, kept, count, items.type)


def run_length_encode(
    a: Array,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """As `unique_consecutive`, with the length of each run. Returns `(items, lengths)`, which `np.repeat` decodes.

    >>> lw.run_length_encode([7, 7, 2, 7])
    (array([7, 2, 7]), array([2, 1, 1]))
    """
    call = Call("run_length_encode", "a", a, device, variant, block_size, tile)
    length_type = call.index_type(call.home.size)
    items, kept, count = _prepare(call)
    lengths = call.temporary((items.size,), length_type)
    _core.run_length_encode(call.scratch, call.rung, items, kept, lengths, count)
    return _trimmed(call, kept, count, items.type), _trimmed(call, lengths, count, length_type)
