"""Star stencils in two and three dimensions."""

from collections.abc import Iterable
from typing import SupportsFloat

from . import _core, _types
from ._call import Call, whole_number
from ._catalog import Variant
from ._types import Array, Integer

_HELD_BY_FLOAT32 = ("bool", "int8", "uint8", "int16", "uint16")


def _listed(weights: Iterable[SupportsFloat]) -> list[float]:
    try:
        if not isinstance(weights, str | bytes):
            return [float(weight) for weight in weights]
    except (TypeError, ValueError):
        pass
    raise TypeError(f"stencil: weights is {weights!r}; give numbers: the centre's, then one for each distance")


def stencil(
    a: Array,
    weights: Iterable[SupportsFloat],
    steps: Integer = 1,
    *,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """Steps of a star stencil on a 2-d or 3-d grid, with the same bits on every device.

    In a step, a cell becomes `weights[0]` times itself, plus `weights[k]` times the sum of its neighbours at distance
    k along each axis. There are 2 to 5 weights, and cells that lack a neighbour keep their values. `out` may be `a`.
    Integers of up to 16 bits become float32, and the others float64.

    >>> lw.stencil([[0, 4, 0], [4, 0, 8], [0, 4, 0]], [0, 0.25])
    array([[0., 4., 0.],
           [4., 5., 8.],
           [0., 4., 0.]])
    """
    call = Call("stencil", "a", a, device, variant, block_size, tile)
    home = call.home
    if len(home.shape) not in (2, 3):
        raise ValueError(f"stencil: a has shape {home.shape}; it needs two or three axes")
    listed = _listed(weights)
    count = whole_number("stencil", "steps", steps, 0, 2**63 - 1)
    type = home.type
    if type not in _types.FLOATS:
        type = "float32" if type in _HELD_BY_FLOAT32 else call.library.usable("float64")
    target = call.open_out(out, type)
    cells = call.read(call.converted(home, type))
    result = call.room(home.shape, type, target, replaces=cells)
    _core.stencil(cells, result, listed, count, call.rung, call.scratch)
    return call.deliver(result, type, out)
