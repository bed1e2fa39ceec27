"""What the patterns that write pixels share: their item types, and the count of results that saturate."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _types
from ._call import Call
from ._core import Operand
from ._types import Array, Shape

_PIXELS = ("uint8", "uint16", "float32", "float64")


def pixel_result(
    call: Call,
    shape: Shape,
    dtype: Any,
    out: Array,
    return_clipped: bool,
    kernel: Callable[[Operand, Operand, Operand | None], None],
) -> Array:
    """Calls `kernel(items, result, clipped)` on the call's own array, and returns what the caller gets."""
    given = call.home.type
    held = given if given in _PIXELS else _types.name_of(np.promote_types(given, np.float32))
    asked = None if dtype is None else _types.name_of(dtype)
    target = call.open_out(out, asked)
    type = target.type if target is not None else call.library.usable(asked or held)
    if type not in _PIXELS:
        raise TypeError(f"{call.operation}: the result cannot have items of {type}; give one of {', '.join(_PIXELS)}")
    count_type = call.index_type(call.home.size) if return_clipped else ""

    items = call.read(call.converted(call.home, call.library.usable(held)))
    result = call.room(shape, type, target)
    clipped = call.temporary((), "int64") if return_clipped else None
    kernel(items, result, clipped)
    pixels = call.deliver(result, type, out)
    return pixels if clipped is None else (pixels, call.deliver(clipped, count_type))
