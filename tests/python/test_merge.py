"""Merge and merge sort give what NumPy's stable sort gives."""

import numpy as np
import pytest

import lanewise as lw
from kinds import same


def drawn(dtype, size, seed):
    """Many ties, and for floats NaNs and both zeros."""
    choices = [0, 1, 1, 2, 100] + ([np.nan, -0.0, -np.inf] if np.dtype(dtype).kind == "f" else [-1])
    return np.random.default_rng(seed).choice(choices, size).astype(dtype)


@pytest.mark.parametrize("dtype", ["bool", "i1", "u2", "i4", "u8", "f4", "f8"])
def test_numpys_answers(device, dtype):
    a, b = (np.sort(drawn(dtype, size, size), kind="stable") for size in (300, 200))
    whole = np.concatenate([a, b])
    order = np.argsort(whole, kind="stable")
    assert lw.merge(a, b, device=device).tobytes() == whole[order].tobytes()
    same(lw.merge_pairs(a, np.arange(300), b, np.arange(300, 500), device=device)[1], order)
    assert lw.merge_sort(whole, device=device).tobytes() == whole[order].tobytes()
    same(lw.merge_sort_pairs(whole, np.arange(500), device=device)[1], order)
    same(lw.merge_sort(whole, descending=True, device=device), lw.sort(whole, descending=True))


def test_each_library(kind):
    a, b = kind.put(np.int32([1, 2, 2])), kind.put(np.int32([0, 2]))
    kind.check(lw.merge(a, b), np.int32([0, 1, 2, 2, 2]))
    kind.check(
        lw.merge_pairs(a, kind.put(np.float32([1, 2, 3])), b, np.float32([4, 5]))[1], np.float32([4, 1, 2, 3, 5])
    )
    kind.check(lw.merge_sort(a, descending=True), np.int32([2, 2, 1]))


def test_types_are_promoted_and_strides_followed():
    same(lw.merge(np.uint8([1, 200]), np.int8([-1])), np.int16([-1, 1, 200]))
    same(lw.merge([], np.int8([3])), np.int8([3]))
    same(lw.merge(np.arange(6)[::-2], np.arange(3)[::-1], descending=True), np.array([5, 3, 2, 1, 1, 0]))


def test_no_integer_is_rounded(kind):
    same(lw.merge(np.int64([]), np.int8([3])), np.int64([3]))
    kind.check(lw.merge(kind.put(np.int32([1, 3])), np.float32([1.5])), [1, 1.5, 3])
    same(lw.merge(np.uint64([2**53]), [5]), np.float64([5, 2**53]))
    with pytest.raises(TypeError, match=f"may round {2**53 + 1}"):
        lw.merge(np.uint64([2**53 + 1]), [5])
    with pytest.raises(TypeError, match=f"may round {-(2**60)}"):
        lw.merge_pairs([1], [0.5], [2], [-(2**60)])


def test_out_may_hold_the_inputs():
    items = np.array([1, 4, 2, 3])
    assert lw.merge(items[:2], items[2:], out=items) is items
    same(items, np.array([1, 2, 3, 4]))
    assert lw.merge_sort(items, descending=True, out=items) is items
    same(items, np.array([4, 3, 2, 1]))


def test_refusals(device):
    with pytest.raises(ValueError, match="merge: in b, the key at position 2 is 1, after 5"):
        lw.merge([1], [0, 5, 1], device=device)
    assert len(lw.merge([1], [0, 5, 1], assume_sorted=True, device=device)) == 4
    with pytest.raises(ValueError, match=r"a has shape \(1, 1\); give a 1-d array"):
        lw.merge([[1]], [2], device=device)
    with pytest.raises(ValueError, match=r"b_values has shape \(2,\); b has \(1,\)"):
        lw.merge_pairs([1], [1], [2], [2, 3], device=device)
    with pytest.raises(ValueError, match="give a 1-d array"):
        lw.merge_sort(np.eye(2), device=device)
