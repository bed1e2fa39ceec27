"""Select, unique and run-length encoding give what NumPy's masks give."""

import operator
from fractions import Fraction

import numpy as np
import pytest

import lanewise as lw
from kinds import same

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def few_values(dtype, shape):
    items = np.random.default_rng(1).integers(-2, 3, shape).astype(dtype)
    if items.dtype.kind == "f":
        items[items == 2] = np.nan
    return items


@pytest.mark.parametrize("dtype", TYPES)
def test_comparisons_and_flags(device, dtype):
    items = few_values(dtype, (30, 41)).T[::-1]
    for (where, holds), value in zip(COMPARISONS.items(), [0, 0.5, 1, 1, -1, -300], strict=True):
        same(lw.select_where(items, where, value, device=device), items[holds(items, value)])
    flags = few_values(dtype, items.shape)
    same(lw.select_flagged(items, flags, device=device), items[flags != 0])


@pytest.mark.parametrize("dtype", TYPES)
def test_runs(device, dtype):
    items = few_values(dtype, 1500)
    firsts, lengths = lw.run_length_encode(items, device=device)
    same(np.repeat(firsts, lengths), items)
    same(lw.unique_consecutive(items, device=device), firsts)
    distinct, counts = np.unique(items, return_counts=True)
    firsts, lengths = lw.run_length_encode(np.sort(items), device=device)
    same(firsts, distinct)
    same(lengths, counts)


def test_values_are_exact():
    top = np.array([2**64 - 2, 2**64 - 1], np.uint64)
    same(lw.select_where(top, "eq", 2**64 - 2), top[:1])
    same(lw.select_where(top, ">", top[0]), top[1:])
    same(lw.select_where(top, "<", 2**100), top)
    for exact in (np.longdouble(top[0]), Fraction(2**64 - 2), np.array(top[0])):
        same(lw.select_where(top, "==", exact), top[:1])
    tenth = np.array([0.1, 0.2], np.float32)
    same(lw.select_where(tenth, "==", 0.1), tenth[:1])
    same(lw.select_where(tenth, "!=", np.nan), tenth)


def test_each_kind_of_array(kind):
    items = np.array([[4, 4, 1], [1, 1, 9]], np.int32)
    given = kind.put(items)
    kind.check(lw.select_where(given, ">", 1), items[items > 1])
    kind.check(lw.select_where(given, ">", lw.min(given)), items[items > 1])
    kind.check(lw.select_where(given, ">", 9), items[items > 9])
    kind.check(lw.select_flagged(given, given), items.ravel())
    kind.check(lw.select_flagged(given, items == 1), items[items == 1])
    kind.check(lw.unique_consecutive(given), np.array([4, 1, 9], np.int32))
    kind.check(lw.run_length_encode(given)[1], [2, 3, 1])


def test_empty_and_single(device):
    for items in (np.zeros((0, 3)), np.float64(2)):
        same(lw.select_where(items, ">", 0, device=device), items.ravel())
        same(lw.select_flagged(items, items, device=device), items.ravel())
        same(lw.run_length_encode(items, device=device)[1], np.ones(items.size, np.int64))


def test_refusals():
    with pytest.raises(ValueError, match="where is '=<'; give one of <, <="):
        lw.select_where([1], "=<", 1)
    with pytest.raises(TypeError, match="value is a list"):
        lw.select_where([1], "<", [1])
    with pytest.raises(ValueError, match="too large"):
        lw.select_where([1], "<", 10**400)
    with pytest.raises(ValueError, match=r"flags has shape \(1,\); the items have \(2,\)"):
        lw.select_flagged([1, 2], [True])
