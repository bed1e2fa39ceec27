"""Random arrays, layouts, kernels and borders: the filters give what scipy.ndimage gives in float64."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import lanewise as lw
from kinds import same
from test_numpy_answers import laid_out

PIXELS = st.sampled_from(["u1", "u2", "f4", "f8"])
PADDING = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap", "constant": "constant"}
each_mode = pytest.mark.parametrize("mode", PADDING)
SOME_DEVICES = st.sampled_from([device.label for device in lw.devices() if device.label != "sim"])


def generators():
    return st.integers(0, 2**32).map(np.random.default_rng)


@st.composite
def images(draw, axes):
    """Whole numbers, with perhaps a batch axis before the `axes` and channels after them."""
    sides = st.integers(1, 6) | st.integers(1, (300, 70, 14)[axes - 1])
    batches, channels = draw(st.lists(st.integers(1, 3), max_size=1)), draw(st.lists(st.integers(1, 4), max_size=1))
    shape = [*batches, *(draw(sides) for _ in range(axes)), *channels]
    random = draw(generators())
    image = random.integers(0, 256, shape).astype(draw(PIXELS))
    if image.dtype.kind == "f" and draw(st.booleans()):
        image.flat[random.integers(0, image.size, 2)] = draw(st.sampled_from([np.nan, np.inf]))
    return draw(st.just(image) | laid_out(image)), len(batches), len(channels)


def scipys(name, image, weights, mode, cval):
    """SciPy's reflect reads out of bounds under a kernel several times the input's length, so NumPy pads for it."""
    image, function = image.astype("f8"), getattr(ndimage, name)
    if mode != "reflect" or all(np.less_equal(weights.shape, np.multiply(image.shape, 2))):
        return function(image, weights, mode=mode, cval=cval)
    margins = [taps // 2 for taps in weights.shape]
    padded = np.pad(image, [(margin, margin) for margin in margins], PADDING[mode])
    inside = tuple(slice(margin, margin + side) for margin, side in zip(margins, image.shape, strict=True))
    return function(padded, weights, mode="constant")[inside]


@each_mode
@given(st.data(), st.sampled_from(["convolve", "correlate"]), st.integers(1, 3), PIXELS, st.integers(-9, 300))
def test_convolutions(mode, data, name, axes, dtype, cval):
    """The weights are quarters, so every sum is exact, and many are ties. A third are zero, and hide any NaN."""
    image, batches, channels = data.draw(images(axes))
    window = [data.draw(st.integers(1, (40, 15, 7)[axes - 1])) for _ in range(axes)]
    weights = data.draw(generators()).choice([-2, -0.75, 0, 0, 0, 0.25, 0.5, 1, 1.5], window)
    exact = scipys(name, image, weights.reshape([1] * batches + window + [1] * channels), mode, cval)
    expected, clipped = exact, 0
    if dtype[0] == "u":
        expected = np.clip(np.nan_to_num(np.rint(exact)), 0, np.iinfo(dtype).max)
        clipped = np.count_nonzero(expected != np.rint(exact))

    how = {"channels": bool(channels), "dtype": dtype, "return_clipped": True, "device": data.draw(SOME_DEVICES)}
    result, count = getattr(lw, name)(image, data.draw(laid_out(weights)), mode=mode, cval=cval, **how)
    same(result, expected.astype(dtype))
    assert count == clipped


def assert_near(result, exact):
    if result.dtype.kind == "u":
        np.testing.assert_allclose(result, exact, rtol=0, atol=0.502)
    else:
        np.testing.assert_allclose(result, exact, rtol=100 * np.finfo(result.dtype).eps, atol=1e-11, equal_nan=True)


@each_mode
@given(st.data(), st.integers(1, 3), st.floats(0, 6), st.integers(0, 255))
def test_gaussian_blur(mode, data, axes, truncate, cval):
    image, batches, channels = data.draw(images(axes))
    sigmas = [0] * batches + [data.draw(st.just(0) | st.floats(0.2, 4)) for _ in range(axes)]
    how = {"mode": mode, "cval": cval, "truncate": truncate}
    result = lw.gaussian_blur(image, sigmas, channels=bool(channels), device=data.draw(SOME_DEVICES), **how)
    assert result.dtype.name == image.dtype.name
    assert_near(result, ndimage.gaussian_filter(image.astype("f8"), sigmas + [0] * channels, **how))


@each_mode
@given(st.data(), st.integers(1, 3), st.integers(0, 255))
def test_box_blur(mode, data, axes, cval):
    image, batches, channels = data.draw(images(axes))
    image = np.nan_to_num(image, posinf=0)  # SciPy keeps a running sum, which one such item spoils for good.
    radii = [0] * batches + [data.draw(st.integers(0, 12)) for _ in range(axes)]
    how = {"mode": mode, "cval": cval}
    result = lw.box_blur(image, radii, channels=bool(channels), device=data.draw(SOME_DEVICES), **how)
    sizes = [2 * radius + 1 for radius in radii] + [1] * channels
    assert_near(result, ndimage.uniform_filter(image.astype("f8"), sizes, **how))
