"""Reductions and scans with `segments` give what NumPy gives for each segment alone."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import lanewise as lw

TYPES = ["?", "i1", "u2", "i4", "u8", "f4", "f8"]


@st.composite
def segmented(draw):
    """An array, perhaps transposed, its offsets, and its segments."""
    dtype = np.dtype(draw(st.sampled_from(TYPES)))
    # Every sum of these is exact, so the order of the additions cannot show.
    elements = (st.integers(0, 100).map(float) | st.sampled_from([np.nan, np.inf])) if dtype.kind == "f" else None
    array = draw(arrays.arrays(dtype, arrays.array_shapes(min_dims=0, min_side=0, max_side=6), elements=elements))
    array = array.T if draw(st.booleans()) else array
    offsets = [0, *sorted(draw(st.lists(st.integers(0, array.size), max_size=6))), array.size]
    return array, offsets, [array.ravel()[first:end] for first, end in itertools.pairwise(offsets)]


def lowest_and_highest(dtype):
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (False, True) if dtype.kind == "b" else (-np.inf, np.inf)


def check(actual, expected):
    np.testing.assert_array_equal(actual, np.array(expected), strict=True)


@settings(max_examples=60)
@given(case=segmented())
def test_reductions(device, case):
    array, offsets, parts = case
    options = {"segments": offsets, "device": device}
    lowest, highest = lowest_and_highest(array.dtype)
    check(lw.sum(array, **options), [part.sum() for part in parts])
    check(lw.min(array, **options), [part.min(initial=highest) for part in parts])
    check(lw.max(array, **options), [part.max(initial=lowest) for part in parts])
    for ours, numpys in [(lw.argmin, np.argmin), (lw.argmax, np.argmax)]:
        places = [first + numpys(part) if part.size else -1 for first, part in zip(offsets, parts, strict=False)]
        check(ours(array, **options), places)


@settings(max_examples=60)
@given(case=segmented(), exclusive=st.booleans())
def test_scans(device, case, exclusive):
    array, offsets, parts = case
    lowest, highest = lowest_and_highest(array.dtype)
    for ours, numpys, start in [
        (lw.cumsum, np.cumsum, 0),
        (lw.cummin, np.minimum.accumulate, highest),
        (lw.cummax, np.maximum.accumulate, lowest),
    ]:
        scanned = [numpys(np.insert(part, 0, start)) for part in parts]
        expected = np.concatenate([each[:-1] if exclusive else each[1:] for each in scanned])
        check(ours(array, segments=offsets, exclusive=exclusive, device=device), expected)


def test_results_are_of_the_inputs_kind(kind):
    items, offsets = kind.put(np.int32([3, 1, 2, 7])), kind.put(np.int32([0, 3, 3, 4]))
    kind.check(lw.sum(items, segments=offsets), [6, 0, 7])
    kind.check(lw.argmin(items, axis=0, segments=offsets), [1, -1, 3])
    kind.check(lw.cumsum(items, axis=-1, segments=[0, 3, 4]), [3, 4, 6, 7])


def test_out_may_be_strided_of_another_type_the_input_or_the_offsets():
    items, offsets, room = np.array([3, 1, 2]), np.array([0, 2, 3]), np.zeros(6, np.int16)
    assert lw.sum(items, out=room[:4:2], segments=offsets).tolist() == [4, 2]
    assert lw.cummax(items, out=np.zeros(6, np.int64)[::2], segments=offsets).tolist() == [3, 3, 2]
    assert lw.cumsum(items, out=items, segments=offsets) is items
    assert items.tolist() == [3, 4, 2]
    assert lw.max(items, out=offsets[1:], segments=offsets).tolist() == [4, 2]


@pytest.mark.parametrize("function", [lw.sum, lw.min, lw.argmax, lw.cumsum, lw.cummin])
def test_refusals(function):
    with pytest.raises(ValueError, match=f"{function.__name__}: in segments, the last offset is 2"):
        function([1, 2, 3], segments=[0, 2])
    with pytest.raises(ValueError, match="both axis and segments"):
        function([[1, 2]], axis=1, segments=[0, 2])
    with pytest.raises(np.exceptions.AxisError):
        function([1, 2], axis=1, segments=[0, 2])


def test_there_are_no_dimensions_to_keep():
    with pytest.raises(ValueError, match="both keepdims and segments"):
        lw.sum([1, 2], keepdims=True, segments=[0, 2])
