"""matmul gives NumPy's shapes and types, and on small whole numbers its very answers."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same


def whole(shape, dtype="f4", seed=1):
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((5, 7), (7, 3)),
        ((7,), (7,)),
        ((5, 7), (7,)),
        ((7,), (2, 7, 3)),
        ((2, 1, 5, 7), (3, 7, 4)),
        ((5, 0), (0, 3)),
        ((0, 5, 7), (7, 3)),
    ],
)
def test_numpys_answers(device, dtype, left, right):
    a, b = whole(left, dtype), whole(right, dtype, 2)
    same(lw.matmul(a, b, device=device), a @ b)


def test_each_library(kind):
    a, b = whole((3, 4)), whole((4, 2), seed=2)
    kind.check(lw.matmul(kind.put(a), kind.put(b)), a @ b)
    kind.check(lw.matmul(kind.put(a), b[:, 0], precision="split"), a @ b[:, 0])


def test_strides_are_followed(device):
    a = whole((6, 8))
    for left, right in [(a.T, a), (a[::-2], a.T[:, 1::2]), (np.broadcast_to(a[0], (3, 8)), a[1, ::-1])]:
        same(lw.matmul(left, right, device=device), left @ right)


@pytest.mark.parametrize(("first", "second"), [("f4", "f8"), ("f2", "f4"), ("i1", "f2"), ("f4", "i4"), ("?", "f4")])
def test_types_are_promoted(first, second):
    a, b = whole((2, 3), first), whole((3, 2), second)
    same(lw.matmul(a, b), a @ b)


def test_16_bit_floats_may_keep_their_sums(device, torch):
    ones = np.ones(2049, "f2")
    same(lw.matmul(ones, ones, device=device), np.float16(2048))
    same(lw.matmul(ones, ones, dtype="f4", device=device), np.float32(2049))
    a = torch.full((1, 1), 17, dtype=torch.bfloat16)
    torch.testing.assert_close(lw.matmul(a, a, device=device), a.new_full((1, 1), 288), rtol=0, atol=0)
    assert lw.matmul(a, a, torch.empty(1, 1), device=device).item() == 289


def test_alpha_and_beta(device, writable_kind):
    a, b, c = whole((3, 4)), whole((4, 2), seed=2), whole((3, 2), seed=3)
    out = writable_kind.put(c)
    assert lw.matmul(writable_kind.put(a), b, out, alpha=2, beta=-1, device=device) is out
    writable_kind.check(out, 2 * a @ b - c)


def test_out_may_be_strided_or_an_operand(device):
    a = whole((4, 4))
    out = np.full((4, 8), np.nan, "f4")
    lw.matmul(a, a, out[:, ::2], device=device)
    same(out[:, ::2], a @ a)
    assert np.isnan(out[:, 1::2]).all()
    expected = a @ a + a.T
    lw.matmul(a, a, a.T, beta=1, device=device)
    same(a.T, expected)


def test_refusals():
    a = whole((2, 6))
    with pytest.raises(ValueError, match=r"a has shape \(2, 6\) and b has shape \(5, 4\)"):
        lw.matmul(a, whole((5, 4)))
    with pytest.raises(ValueError, match="each needs an axis"):
        lw.matmul(a, 2.0)
    with pytest.raises(TypeError, match="convert one to a float type"):
        lw.matmul([[1]], [[2]])
    with pytest.raises(ValueError, match="choose from full, split, tf32, bf16, f16"):
        lw.matmul(a, a.T, precision="high")
    with pytest.raises(ValueError, match="no out for it to scale"):
        lw.matmul(a, a.T, beta=1)
    with pytest.raises(TypeError, match="alpha is '2'"):
        lw.matmul(a, a.T, alpha="2")
    with pytest.raises(TypeError, match="out has items of float64; a product of float32 has float32"):
        lw.matmul(a, a.T, np.empty((2, 2)))
    with pytest.raises(ValueError, match=r"out has shape \(2, 3\)"):
        lw.matmul(a, a.T, np.empty((2, 3), "f4"))
