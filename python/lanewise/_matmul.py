"""Matrix multiply."""

from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core, _types
from ._call import Call
from ._catalog import Variant
from ._core import Operand
from ._types import Array, Integer

Precision: TypeAlias = Literal["full", "split", "tf32", "bf16", "f16"]


def _operand_type(call: Call, a: Operand, b: Operand) -> str:
    """As NumPy promotes them. Beside another type, bfloat16 counts as float32."""
    if not any(each.type in (*_types.FLOATS, *_types.NARROW_FLOATS) for each in (a, b)):
        raise TypeError(f"matmul: a has items of {a.type} and b has {b.type}; convert one to a float type")
    if a.type == b.type:
        return a.type
    first, second = ("float32" if each.type == "bfloat16" else each.type for each in (a, b))
    return call.library.usable(_types.name_of(np.promote_types(first, second)))


def _result_type(operands: str, dtype: Any, out: Operand | None) -> str:
    allowed = (operands, "float32") if operands in _types.NARROW_FLOATS else (operands,)
    chosen = _types.name_of(dtype) if dtype is not None else operands if out is None else out.type
    if chosen not in allowed:
        subject = "out has items of" if dtype is None else "dtype is"
        raise TypeError(f"matmul: {subject} {chosen}; a product of {operands} has {' or '.join(allowed)}")
    return chosen


def _factor(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise TypeError(f"matmul: {name} is {value!r}; give a real number")
    return float(value)


def matmul(
    a: Array,
    b: Array,
    /,
    out: Array = None,
    *,
    alpha: float = 1.0,
    beta: float = 0.0,
    precision: Precision = "full",
    dtype: Any = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """`alpha * (a @ b) + beta * out`, for floats, with NumPy's rules for batches and for 1-d arrays.

    float16 and bfloat16 are summed in float32, and `dtype="float32"` keeps those sums. For float32, `precision` lets a
    GPU use its tensor cores: "split" is as accurate as "full", and "tf32", "bf16" and "f16" may round the operands.

    >>> lw.matmul([[1.0, 2.0], [3.0, 4.0]], [10.0, 1.0])
    array([12., 34.])
    """
    call = Call("matmul", "a", a, device, variant, block_size, tile, narrow_floats=True)
    left, right = call.home, call.open("b", b)
    alpha, beta = _factor("alpha", alpha), _factor("beta", beta)
    kept = _core.Precision.__members__.get(precision) if isinstance(precision, str) else None
    if kept is None:
        raise ValueError(f"matmul: precision is {precision!r}; choose from {', '.join(_core.Precision.__members__)}")
    if beta != 0 and out is None:
        raise ValueError(f"matmul: beta is {beta}, but there is no out for it to scale; give one")
    shape = tuple(_core.product_shape(left, right))
    operand_type = _operand_type(call, left, right)
    result_type = _result_type(operand_type, dtype, call.open_out(out))
    target = call.open_out(out, result_type)

    left, right = (call.read(call.converted(each, operand_type)) for each in (left, right))
    written = call.room(shape, result_type, target)
    if beta != 0 and target is not None and written is not target:
        _core.copy(target, written)
    _core.matmul(left, right, written, alpha, beta, kept, call.rung, call.scratch)
    return call.deliver(written, result_type, out)
