"""Convolution, correlation and blurs, with the arguments and the borders of scipy.ndimage."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._call import Call, whole_number
from ._catalog import Variant
from ._core import Border, Operand
from ._libraries import NUMPY
from ._pixels import pixel_result
from ._types import Array, Integer

_BORDERS = {border.name: border for border in Border}
_OTHER_NAMES = {"grid-mirror": Border.reflect, "grid-wrap": Border.wrap, "grid-constant": Border.constant}
_MOST_RADIUS = 1_000_000


def _border(call: Call, mode: object) -> Border:
    border = _BORDERS.get(mode, _OTHER_NAMES.get(mode)) if isinstance(mode, str) else None
    if border is None:
        raise ValueError(f"{call.operation}: mode is {mode!r}; give one of {', '.join(_BORDERS)}")
    return border


def _on_host(call: Call, name: str, values: Array) -> Operand:
    """As a NumPy array."""
    opened = call.open(name, values)
    if isinstance(opened.source, np.ndarray):
        return opened
    if opened.place.device != "cpu":
        call.about_to_wait(f"{name} is on {opened.place.device}; give a list or a NumPy array")
    copy = NUMPY.open(np.empty(opened.shape, opened.type))
    _core.copy(opened, copy)
    return copy


def _number(call: Call, name: str, value: Array) -> float:
    if type(value) is float:
        return value
    given = _on_host(call, name, value)
    if given.shape != ():
        raise TypeError(f"{call.operation}: {name} has shape {given.shape}; give one number")
    return float(given.source)


def _for_each_axis(call: Call, name: str, value: Array, channels: bool) -> list[Any]:
    axes = max(len(call.home.shape) - bool(channels), 0)
    given = _on_host(call, name, value)
    described = f"input has shape {call.home.shape}{', whose last axis is channels' if channels else ''}"
    if given.shape not in ((), (axes,)):
        raise ValueError(f"{call.operation}: {name} has shape {given.shape} and {described}; give 1 number or {axes}")
    values: list[Any] = given.source.tolist() if given.shape else [given.source.item()] * axes
    if any(values[:-3]):
        raise ValueError(
            f"{call.operation}: {described}, but a blur runs along three axes at most; "
            f"give a {name} for each axis, with 0 for all but the last three"
        )
    return values


def _filtered(
    call: Call,
    kernel: Callable[..., None],
    details: tuple[object, ...],
    mode: str,
    cval: float,
    channels: bool,
    dtype: Any,
    out: Array,
    return_clipped: bool,
) -> Array:
    """Gives `details` to the kernel, after its arrays."""
    border, fill = _border(call, mode), _number(call, "cval", cval)

    def run(items: Operand, result: Operand, clipped: Operand | None) -> None:
        kernel(call.scratch, call.rung, (border, fill, bool(channels), clipped), items, result, *details)

    return pixel_result(call, call.home.shape, dtype, out, return_clipped, run)


def correlate(
    input: Array,
    weights: Array,
    out: Array = None,
    mode: str = "reflect",
    cval: float = 0.0,
    *,
    channels: bool = False,
    dtype: Any = None,
    return_clipped: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """Each result is the sum of the weights times the items under them, as in `scipy.ndimage.correlate`.

    weights
        Its 1 to 3 axes lie along the last ones of `input`, channels aside; earlier ones are batches. An item under a
        weight of zero is not used. Weights are read on the host, so a call waits for those that are on a GPU.
    mode, cval
        What lies past the ends: "reflect", "mirror", "nearest", "wrap", or with "constant" the value `cval`.
    channels
        The last axis holds colours, which are filtered apart.
    dtype, out
        The result has uint8, uint16, float32 or float64, and by default the input's type. Any other input is converted
        to floats that hold it. Integer results are rounded to nearest, and saturate where SciPy's wrap.
    return_clipped
        Returns `(result, count)`, with the number of results that saturated. The count stays on the array's device, so
        nothing waits until it is read.

    >>> lw.correlate([0.0, 1.0, 0.0], [1, 2, 3])
    array([3., 2., 1.])
    >>> lw.correlate(np.uint8([100, 100, 100]), [1, 1, 1], mode="constant", return_clipped=True)
    (array([200, 255, 200], dtype=uint8), np.int64(1))
    """
    call = Call("correlate", "input", input, device, variant, block_size, tile)
    details = _on_host(call, "weights", weights), False
    return _filtered(call, _core.correlate, details, mode, cval, channels, dtype, out, return_clipped)


def convolve(
    input: Array,
    weights: Array,
    out: Array = None,
    mode: str = "reflect",
    cval: float = 0.0,
    *,
    channels: bool = False,
    dtype: Any = None,
    return_clipped: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """As `correlate`, with the weights flipped along every axis.

    This is `scipy.ndimage.convolve`, and not NumPy's: the result has the input's shape.

    >>> lw.convolve([0.0, 1.0, 0.0], [1, 2, 3])
    array([1., 2., 3.])
    """
    call = Call("convolve", "input", input, device, variant, block_size, tile)
    details = _on_host(call, "weights", weights), True
    return _filtered(call, _core.correlate, details, mode, cval, channels, dtype, out, return_clipped)


def box_blur(
    input: Array,
    radius: Integer | Sequence[Integer],
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    channels: bool = False,
    dtype: Any = None,
    out: Array = None,
    return_clipped: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The mean of the items at most `radius` away, as `scipy.ndimage.uniform_filter` gives with size `2 * radius + 1`.

    `radius` is one number, or one for each axis, channels aside. All but the last three must be 0. `correlate` explains
    the keywords.

    >>> lw.box_blur(np.uint8([0, 0, 90, 0, 0]), 1)
    array([ 0, 30, 30, 30,  0], dtype=uint8)
    """
    call = Call("box_blur", "input", input, device, variant, block_size, tile)
    given = _for_each_axis(call, "radius", radius, channels)
    radii = [whole_number("box_blur", "radius", each, 0, _MOST_RADIUS) for each in given]
    return _filtered(call, _core.box_blur, (radii,), mode, cval, channels, dtype, out, return_clipped)


def gaussian_blur(
    input: Array,
    sigma: float | Sequence[float],
    *,
    mode: str = "reflect",
    cval: float = 0.0,
    truncate: float = 4.0,
    channels: bool = False,
    dtype: Any = None,
    out: Array = None,
    return_clipped: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """A Gaussian that is cut off `truncate` sigmas from its centre, as in `scipy.ndimage.gaussian_filter`.

    `sigma` is one number, or one for each axis, channels aside. All but the last three must be 0. Integers are rounded
    once, where SciPy cuts them after each axis. `correlate` explains the other keywords.

    >>> lw.gaussian_blur(np.uint8([0, 0, 0, 100, 0, 0, 0]), 1)
    array([ 0,  5, 24, 40, 24,  5,  0], dtype=uint8)
    """
    call = Call("gaussian_blur", "input", input, device, variant, block_size, tile)
    sigmas = [float(each) for each in _for_each_axis(call, "sigma", sigma, channels)]
    details = sigmas, _number(call, "truncate", truncate)
    return _filtered(call, _core.gaussian_blur, details, mode, cval, channels, dtype, out, return_clipped)
