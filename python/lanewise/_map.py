"""Sums and products, item by item, with NumPy's rules for shapes and types."""

from typing import Any

import numpy as np

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand
from ._libraries import NUMPY, library_of
from ._types import Array, Integer, Shape

_NAMES = ("x1", "x2")


def _is_number(value: Array) -> bool:
    """Python's own numbers have no type of their own, and take the other operand's."""
    return type(value) in (bool, int, float)


def _promoted(first: Any, second: Any) -> str:
    """Each is a type's name or a Python number. NumPy has no rules for bfloat16, which here acts as float16 does."""
    if first == second and isinstance(first, str):
        return first
    if "bfloat16" not in (first, second):
        return _types.name_of(np.result_type(first, second))
    other = second if first == "bfloat16" else first
    as_float16 = _types.name_of(np.result_type("float16", other))
    return "float32" if other == "float16" else "bfloat16" if as_float16 == "float16" else as_float16


def _number_as(call: Call, name: str, number: float, type: str) -> Operand:
    try:
        if type == "bfloat16":
            return NUMPY.open(np.array(_core.bfloat16_bits(float(number)), np.uint16)).as_bfloat16()
        return NUMPY.open(np.array(number, type))
    except OverflowError:
        raise OverflowError(
            f"{call.operation}: {name} does not fit {type}; convert the array to a wider type"
        ) from None


def _result_shape(call: Call, a: Operand, b: Operand, out: Operand | None) -> Shape:
    try:
        shape = a.shape if a.shape == b.shape else np.broadcast_shapes(a.shape, b.shape)
    except ValueError:
        raise ValueError(
            f"{call.operation}: x1 has shape {a.shape} and x2 has shape {b.shape}; "
            "from the last axis back, each two extents must be equal, or one of them 1"
        ) from None
    if out is None or len(out.shape) < len(shape):
        return shape
    fills_out = all(extent in (1, wanted) for extent, wanted in zip(shape[::-1], out.shape[::-1], strict=False))
    return out.shape if fills_out else shape


def _check_cast(call: Call, type: str, out: Operand) -> None:
    result, target = ("float16" if name == "bfloat16" else name for name in (type, out.type))
    if not np.can_cast(result, target, "same_kind"):
        raise TypeError(f"{call.operation}: out has items of {out.type}; the result has {type}")


def _map(operation: str, inputs: tuple[Array, Array], out: Array, *how: Any) -> Array:
    x1, x2 = inputs
    # A number, or an array on the host, goes to the other operand.
    home = 1 if _is_number(x1) or (library_of(x1) is NUMPY and library_of(x2) is not NUMPY) else 0
    call = Call(operation, _NAMES[home], inputs[home], *how, narrow_floats=True)
    other_name, other = _NAMES[1 - home], inputs[1 - home]
    if _is_number(other):
        type = _promoted(call.home.type, other)
    else:
        other = call.home if x1 is x2 else call.open(other_name, other)
        type = _promoted(call.home.type, other.type)
    if type != call.home.type:
        type = call.library.usable(type)
    other = _number_as(call, other_name, other, type) if _is_number(other) else other
    target = call.open_out(out)
    first, second = (other, call.home) if home else (call.home, other)
    shape = _result_shape(call, first, second, target)
    if target is not None and target.type != type:
        _check_cast(call, type, target)

    a = call.read(call.converted(call.home, type))
    b = a if x1 is x2 else call.read(call.converted(other, type))
    multiplies = operation == "multiply"
    written_type = "uint8" if type == "bool" and not multiplies else type  # True + True is 2 until it is converted.
    replaced = b if target is not None and target.is_same(b) else a
    written = call.room(shape, written_type, target if written_type == type else None, replaces=replaced)
    if target is not None and target.shape != shape:
        raise ValueError(f"{operation}: out has shape {target.shape}; the result has shape {shape}")
    _core.map(call.scratch, call.rung, multiplies, a, b, written)
    return call.deliver(written, type, out)


def add(
    x1: Array,
    x2: Array,
    out: Array = None,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """x1 + x2, as `np.add` gives it: shapes are broadcast, types are promoted, and integers wrap.

    Items may also be float16 or bfloat16. Either operand may be a Python number, and `out` may be an input.

    >>> lw.add([[1, 2, 3], [4, 5, 6]], [10, 20, 30])
    array([[11, 22, 33],
           [14, 25, 36]])
    """
    return _map("add", (x1, x2), out, device, variant, block_size, tile)


def multiply(
    x1: Array,
    x2: Array,
    out: Array = None,
    *,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """x1 * x2, item by item, with the rules of `add`.

    >>> lw.multiply(np.array([1, 2, 3], np.float16), 0.5)
    array([0.5, 1. , 1.5], dtype=float16)
    """
    return _map("multiply", (x1, x2), out, device, variant, block_size, tile)
