"""stencil against NumPy's slices and SciPy's Laplacian, and the same bits on every device."""

import numpy as np
import pytest
import scipy.ndimage

import lanewise as lw
from kinds import same
from test_matmul import whole


def by_slices(a, weights, steps=1):
    radius = len(weights) - 1
    inner = (slice(radius, -radius),) * a.ndim
    for _ in range(steps):
        total = weights[0] * a
        for axis in range(a.ndim):
            for k in range(1, radius + 1):
                total = total + weights[k] * (np.roll(a, k, axis) + np.roll(a, -k, axis))
        a = a.copy()
        a[inner] = total[inner]
    return a


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(13, 37), (10, 11, 12), (2, 9), (0, 5)])
@pytest.mark.parametrize("radius", [1, 2, 3, 4])
def test_whole_numbers_are_exact(device, dtype, shape, radius):
    a, weights = whole(shape, dtype), [-3, 2, -1, 1, 3][: radius + 1]
    same(lw.stencil(a, weights, 2, device=device), by_slices(a, weights, 2))


@pytest.mark.parametrize("shape", [(20, 30), (9, 10, 11)])
def test_scipys_laplacian_and_the_references_bits(device, shape):
    a = np.random.default_rng(1).normal(size=shape)
    inner = (slice(1, -1),) * a.ndim
    result = lw.stencil(a, [-2 * a.ndim, 1], device=device)
    np.testing.assert_allclose(result[inner], scipy.ndimage.laplace(a)[inner], rtol=0, atol=1e-14)
    weights = np.array([0.4, 0.13, -0.03])
    assert (
        lw.stencil(a, weights, 7, device=device).tobytes() == lw.stencil(a, weights, 7, variant="reference").tobytes()
    )


def test_each_library(kind):
    a = whole((5, 6))
    kind.check(lw.stencil(kind.put(a), (1, 2), steps=3), by_slices(a, (1, 2), 3))


def test_in_place(device, writable_kind):
    a = whole((5, 6))
    grid = writable_kind.put(a.copy())
    assert lw.stencil(grid, (1, 2), 3, out=grid, device=device) is grid
    writable_kind.check(grid, by_slices(a, (1, 2), 3))


def test_strides_overlap_and_types(device):
    a = whole((7, 8, 9))
    for view in (a.T, a[::-1, :, ::2], a[:, :, 3]):
        same(lw.stencil(view, (1, 2), device=device), by_slices(view, (1, 2)))
    shifted = a[0].copy()
    lw.stencil(shifted[:-1], (1, 2), out=shifted[1:], device=device)
    same(shifted[1:], by_slices(a[0, :-1], (1, 2)))
    for given, result in (("?", "f4"), ("u1", "f4"), ("i2", "f4"), ("i4", "f8"), ("u8", "f8")):
        cells = abs(a[0]).astype(given)
        same(lw.stencil(cells, (1, 2), device=device), by_slices(cells.astype(result), (1, 2)))
    same(lw.stencil(a, (1, 2), 0, device=device), a)


def test_refusals():
    a = whole((4, 4))
    with pytest.raises(ValueError, match=r"stencil: a has shape \(4,\); it needs two or three axes"):
        lw.stencil(a[0], (1, 2))
    with pytest.raises(ValueError, match="number of weights is 1; give 2 to 5"):
        lw.stencil(a, [1])
    with pytest.raises(ValueError, match=r"weights\[1\] is inf"):
        lw.stencil(a, [1, np.inf])
    for weights in (0.5, "12", np.ones((3, 3)), [1, None]):
        with pytest.raises(TypeError, match="the centre's, then one for each distance"):
            lw.stencil(a, weights)
    with pytest.raises(ValueError, match="steps is -1"):
        lw.stencil(a, (1, 2), -1)
    with pytest.raises(TypeError, match="out has items of int32"):
        lw.stencil(a, (1, 2), out=a.astype("i4"))
