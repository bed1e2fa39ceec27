"""add and multiply give NumPy's answers."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import lanewise as lw
from kinds import same

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
BOTH = pytest.mark.parametrize("name", ["add", "multiply"])


def agree(name, x1, x2, **how):
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(x1, x2)
    result = getattr(lw, name)(x1, x2, **how)
    same(result, expected)
    same(np.signbit(result) & (result == 0), np.signbit(expected) & (expected == 0))


@BOTH
@given(st.data(), arrays.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=4), st.sampled_from(TYPES))
def test_any_shapes_and_strides(name, data, shapes, type):
    x1, x2 = (data.draw(arrays.arrays(type, shape)) for shape in shapes.input_shapes)
    agree(name, np.flip(x1) if data.draw(st.booleans()) else x1, x2.copy(data.draw(st.sampled_from("CF"))))


@BOTH
def test_promotion(name):
    for first, second in itertools.product(TYPES, TYPES):
        agree(name, np.array([0, 1, 100]).astype(first), np.array([[1], [120]]).astype(second))
    for type, number in itertools.product(TYPES, [True, 3, 0.1, np.float64(0.1), np.int8(3)]):
        agree(name, np.array([0, 1, 100]).astype(type), number)
        agree(name, number, np.array([0, 1, 100]).astype(type))
    agree(name, 2, 2)
    agree(name, 2, 0.5)


@BOTH
def test_every_float16(name, device):
    every = np.arange(2**16, dtype="u2").view("f2")
    agree(name, every, np.random.default_rng(1).permutation(every), device=device)


@BOTH
def test_every_bfloat16(name, device):
    every = np.arange(2**16, dtype="u2").view(pytest.importorskip("ml_dtypes").bfloat16)
    other = np.random.default_rng(1).permutation(every)
    result = getattr(lw, name)(every, other, device=device)
    assert result.dtype == every.dtype
    with np.errstate(all="ignore"):
        same(result.astype("f4"), getattr(np, name)(every, other).astype("f4"))


def test_each_library_gets_its_own_arrays(kind):
    items = np.arange(6, dtype="f4").reshape(2, 3)
    kind.check(lw.multiply(kind.put(items), kind.put(items[0])), items * items[0])
    kind.check(lw.add(0.5, kind.put(items)), items + 0.5)
    kind.check(lw.add(items[0], kind.put(items)), items + items[0])
    kind.check(lw.add(kind.put(items.astype("i2")), kind.put(items)), 2 * items)
    kind.check(lw.add(kind.put(items > 2), kind.put(items > 4)), items > 2)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_narrow_floats_of_each_library(kind, name):
    if kind.name not in ("torch", "jax") and (kind.name == "array_api_strict" or name == "bfloat16"):
        pytest.skip(f"{kind.name} has no {name}")

    def converted(array, type):
        return array.to(getattr(kind.module, type)) if kind.name == "torch" else array.astype(type)

    items = converted(kind.put(np.array([1.5, -2, 3], "f4")), name)
    result = lw.add(lw.multiply(items, items), 0.25)
    assert result.dtype == items.dtype
    kind.check(converted(result, "float32"), np.array([2.5, 4.25, 9.25], "f4"))
    kind.check(lw.add(items, kind.put(np.ones(3, "f4"))), np.array([2.5, -1, 4], "f4"))


def test_out_may_be_either_input(writable_kind):
    a, b = writable_kind.put([1, 2, 3]), writable_kind.put([10, 20, 30])
    assert lw.add(a, b, out=a) is a
    lw.add(a, b, out=b)
    lw.multiply(a, a, out=a)
    writable_kind.check(a, [121, 484, 1089])
    writable_kind.check(b, [21, 42, 63])


def test_out_may_overlap_and_have_another_type_or_a_larger_shape(device):
    items = np.arange(9.0).reshape(3, 3)
    expected = items.T + items[0]
    same(lw.add(items.T, items[0], out=items, device=device), expected)
    same(lw.add([1, 2], 1, out=np.empty((2, 2), "f4"), device=device), np.array([[2, 3], [2, 3]], "f4"))
    same(lw.add([True], [True], out=np.empty(1, "u1"), device=device), np.array([1], "u1"))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda: lw.add(np.ones((2, 3)), np.ones(2)),
            ValueError,
            r"add: x1 has shape \(2, 3\) and x2 has shape \(2,\)",
        ),
        (
            lambda: lw.add(np.ones(3), 1, out=np.ones(2)),
            ValueError,
            r"out has shape \(2,\); the result has shape \(3,\)",
        ),
        (lambda: lw.add([True], True, out=np.ones((), "?")), ValueError, r"out has shape \(\)"),
        (lambda: lw.add(np.ones(3), 1, out=np.ones(3, "i8")), TypeError, "out has items of int64"),
        (lambda: lw.multiply(np.ones(3, "u1"), 300), OverflowError, "multiply: x2 does not fit uint8"),
        (lambda: lw.multiply(np.ones(3), 1j), TypeError, "x2 cannot be used: its items are complex128"),
    ],
)
def test_refusals(call, error, words):
    with pytest.raises(error, match=words):
        call()
