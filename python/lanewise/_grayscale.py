"""Colour to grey."""

from collections.abc import Iterable
from functools import partial
from typing import Any, SupportsFloat

from . import _core
from ._call import Call, whole_number
from ._catalog import Variant
from ._pixels import pixel_result
from ._types import Array, Integer


def _three_numbers(weights: Iterable[SupportsFloat]) -> list[float]:
    try:
        red, green, blue = (weight.__float__() for weight in weights)
    except (AttributeError, TypeError, ValueError):
        raise ValueError(f"grayscale: weights is {weights!r}; give three numbers, for red, green and blue") from None
    return [red, green, blue]


def grayscale(
    image: Array,
    weights: Iterable[SupportsFloat] = (0.299, 0.587, 0.114),
    *,
    channel_axis: Integer = -1,
    keep_alpha: bool = False,
    dtype: Any = None,
    out: Array = None,
    return_clipped: bool = False,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> Array:
    """The weighted sum of red, green and blue. The default weights are ITU-R BT.601's.

    channel_axis
        The axis that holds RGB or RGBA, which the result lacks. PyTorch's images have it at -3.
    keep_alpha
        For RGBA: the result keeps that axis, with grey and alpha along it.
    dtype, out
        The result has uint8, uint16, float32 or float64, and by default the input's type. Any other input is converted
        to floats that hold it. Values are not scaled. Integer results are rounded to nearest, and saturate.
    return_clipped
        Returns `(result, count)`, with the number of results that saturated.

    >>> lw.grayscale(np.uint8([[255, 0, 0], [0, 255, 0], [255, 255, 255]]))
    array([ 76, 150, 255], dtype=uint8)
    """
    call = Call("grayscale", "image", image, device, variant, block_size, tile)
    shape = call.home.shape
    if not shape:
        raise ValueError("grayscale: image is one number; it needs an axis of red, green and blue")
    axis = whole_number("grayscale", "channel_axis", channel_axis, -len(shape), len(shape) - 1) % len(shape)
    if shape[axis] not in (3, 4):
        raise ValueError(f"grayscale: image has shape {shape}; give as channel_axis the axis that holds RGB or RGBA")
    if keep_alpha and shape[axis] == 3:
        raise ValueError(f"grayscale: image has shape {shape}, so it has no alpha to keep")
    kernel = partial(_core.grayscale, call.scratch, call.rung, _three_numbers(weights), axis)
    result_shape = (*shape[:axis], *([2] if keep_alpha else []), *shape[axis + 1 :])
    return pixel_result(call, result_shape, dtype, out, return_clipped, kernel)
