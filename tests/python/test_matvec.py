"""matvec gives the shapes and types of NumPy's, and on small whole numbers its very answers."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same
from test_matmul import whole


def expected(a, x):
    return (a @ x[..., None])[..., 0]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("left", "right"),
    [((5, 7), (7,)), ((5, 7), (3, 7)), ((2, 1, 5, 7), (3, 7)), ((5, 0), (0,)), ((0, 5, 7), (7,))],
)
def test_numpys_answers(device, dtype, left, right):
    a, x = whole(left, dtype), whole(right, dtype, 2)
    same(lw.matvec(a, x, device=device), expected(a, x))


def test_each_library(kind):
    a, x = whole((3, 4)), whole(4, seed=2)
    kind.check(lw.matvec(kind.put(a), kind.put(x)), a @ x)


def test_strides_and_types(device):
    a = whole((6, 8))
    same(lw.matvec(a.T, a[::-1, 1], device=device), a.T @ a[::-1, 1])
    same(lw.matvec(a, np.arange(8), device=device), a @ np.arange(8))
    ones = np.ones((1, 2049), "f2")
    same(lw.matvec(ones, ones[0], dtype="f4", device=device), np.array([2049], "f4"))


def test_alpha_beta_and_a_vector_that_is_overwritten(device, writable_kind):
    a, x = whole((4, 4)), whole(4, seed=2)
    out = writable_kind.put(x.copy())
    assert lw.matvec(writable_kind.put(a), out, out, alpha=2, beta=-1, device=device) is out
    writable_kind.check(out, 2 * a @ x - x)


def test_refusals():
    a = whole((2, 6))
    with pytest.raises(ValueError, match=r"matvec: a has shape \(2, 6\) and x has shape \(6, 2\)"):
        lw.matvec(a, a.T)
    with pytest.raises(ValueError, match="two axes or more"):
        lw.matvec(a[0], a[0])
    with pytest.raises(TypeError, match=r"matvec: .* convert one to a float type"):
        lw.matvec([[1]], [2])
    with pytest.raises(ValueError, match=r"matvec: beta is 1\.0, but there is no out"):
        lw.matvec(a, a[0], beta=1)
