"""Random arrays, layouts and arguments: the answer, its type and its shape are NumPy's, and so is each refusal."""

import itertools
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import lanewise as lw
from kinds import same

INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
NUMBERS = [*INTEGERS, "f4", "f8"]
TYPES = [*NUMBERS, "?"]
SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)
SPECIAL = st.sampled_from([np.nan, np.inf, -np.inf, -0.0])
# Every sum of these is exact, so the order of the additions cannot show.
SMALL = st.integers(0, 100)


@st.composite
def laid_out(draw, array):
    """The same items with other strides, another byte order, or no permission to write."""
    order = draw(st.permutations(range(array.ndim)))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in order]
    dtype = array.dtype.newbyteorder() if draw(st.integers(0, 9)) == 9 else array.dtype
    room = np.zeros([array.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)], dtype)
    view = room[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(order).astype(int))
    view[...] = array
    view.flags.writeable = draw(st.booleans())
    return view


@st.composite
def inputs(draw, floats=SMALL | SPECIAL, types=TYPES, shapes=SHAPES):
    dtype = np.dtype(draw(st.sampled_from(types)))
    elements = floats.map(float) if dtype.kind == "f" else None
    return draw(laid_out(draw(arrays.arrays(dtype, shapes, elements=elements))))


def one_axis(array):
    return st.none() | st.integers(-array.ndim - 1, array.ndim)


def some_axes(array):
    return one_axis(array) | arrays.valid_tuple_axes(array.ndim)


def agree(name, array, device, **arguments):
    try:
        with np.errstate(all="ignore"):
            expected = getattr(np, name)(array.astype(array.dtype.name), **arguments)
    except ValueError:
        with pytest.raises(ValueError, match=r"\w+: "):
            getattr(lw, name)(array, device=device, **arguments)
        return
    result = getattr(lw, name)(array, device=device, **arguments)
    same(result, expected)
    assert isinstance(result, np.ndarray) == isinstance(expected, np.ndarray)


@pytest.mark.parametrize("name", ["sum", "min", "max"])
@given(array=inputs(), keepdims=st.booleans(), data=st.data())
def test_reductions(device, name, array, keepdims, data):
    agree(name, array, device, axis=data.draw(some_axes(array)), keepdims=keepdims)


@pytest.mark.parametrize("name", ["argmin", "argmax"])
@given(array=inputs(), keepdims=st.booleans(), data=st.data())
def test_positions(device, name, array, keepdims, data):
    agree(name, array, device, axis=data.draw(one_axis(array)), keepdims=keepdims)


@given(array=inputs(), data=st.data())
def test_cumsum(device, array, data):
    agree("cumsum", array, device, axis=data.draw(one_axis(array)))


@pytest.mark.parametrize("name", ["sum", "cumsum"])
@given(array=inputs(floats=SMALL), dtype=st.sampled_from(NUMBERS), data=st.data())
def test_a_type_to_add_in(device, name, array, dtype, data):
    if dtype[0] == "f":
        array = array % 100 if array.dtype.kind in "iu" else array
    agree(name, array, device, axis=data.draw(one_axis(array)), dtype=dtype)


@pytest.mark.parametrize("name", ["sum", "cumsum", "min", "max"])
@given(array=inputs(floats=st.integers(0, 1), shapes=arrays.array_shapes(max_side=4)), data=st.data())
def test_out_of_any_type_and_layout(device, name, array, data):
    array = array if array.dtype.kind in "iub" and data.draw(st.booleans()) else (array % 2).astype(array.dtype)
    axis = data.draw(st.none() | st.integers(0, array.ndim - 1))
    # Large integers must wrap as in NumPy. They are kept from floats, which would round them in some order.
    small = np.isin(array, [0, 1]).all()
    options = [{}, {"dtype": "i1"}, {"dtype": "f8"}] if small else [{"dtype": "i8"}, {"dtype": "i1"}]
    arguments = data.draw(st.sampled_from(options)) if "sum" in name else {}
    out_type = data.draw(st.sampled_from(NUMBERS if small else INTEGERS))
    expected = np.zeros(np.shape(getattr(np, name)(array, axis)), out_type)
    out = data.draw(laid_out(np.full_like(expected, 99)))
    out.flags.writeable = True
    if small:
        getattr(np, name)(array, axis, out=expected, **arguments)
    else:
        np.copyto(expected, getattr(np, name)(array, axis, **arguments), casting="unsafe")
    assert getattr(lw, name)(array, axis, out=out, device=device, **arguments) is out
    same(out.astype(expected.dtype), expected)


@pytest.mark.parametrize(("name", "ufunc"), [("cumsum", np.add), ("cummin", np.minimum), ("cummax", np.maximum)])
@given(array=inputs(shapes=arrays.array_shapes(max_side=5)), exclusive=st.booleans(), data=st.data())
def test_scans(device, name, ufunc, array, exclusive, data):
    axis = data.draw(st.integers(0, array.ndim - 1))
    with np.errstate(all="ignore"):
        expected = ufunc.accumulate(array.astype(array.dtype.name), axis)
    if exclusive:
        kind = expected.dtype.kind
        info = np.iinfo(expected.dtype) if kind in "iu" else None
        lowest, highest = (info.min, info.max) if info else (False, True) if kind == "b" else (-np.inf, np.inf)
        expected = np.roll(expected, 1, axis)
        np.moveaxis(expected, axis, 0)[0] = {"cumsum": 0, "cummin": highest, "cummax": lowest}[name]
    same(getattr(lw, name)(array, axis, exclusive=exclusive, device=device), expected)


@given(size=st.integers(1, 200_000), dtype=st.sampled_from(["f4", "f8"]), seed=st.integers(0, 2**32))
def test_float_sums_are_as_close_as_pairs_allow(size, dtype, seed):
    array = np.random.default_rng(seed).standard_normal(size).astype(dtype)
    bound = np.log2(2 * size) * np.finfo(dtype).eps * np.abs(array).sum()
    assert abs(lw.sum(array) - array.sum(dtype=np.longdouble)) <= bound


FINITE = st.floats(-1000, 1000, width=32) | st.integers(-10, 10).map(lambda tenths: float(np.float32(tenths / 10)))
ENDS = st.tuples(FINITE, st.sampled_from([float, int, np.float32, np.float64])).map(lambda end: end[1](end[0]))
EDGES = st.tuples(st.lists(FINITE, min_size=2, max_size=8), st.sampled_from(["f4", "f8", "i4", "i8"]))


def exact_in_f64(array):
    return array % 2**53 if array.dtype.kind in "iu" and array.itemsize == 8 else array


@given(
    array=inputs(floats=FINITE, types=TYPES).map(exact_in_f64),
    bins=st.integers(1, 300) | EDGES.map(lambda edges: np.sort(np.array(edges[0]).astype(edges[1]))),
    limits=st.none() | st.tuples(ENDS, ENDS),
    density=st.booleans(),
    data=st.data(),
)
def test_histogram(device, array, bins, limits, density, data):
    weights = data.draw(st.none() | inputs(SMALL, ["f4", "f8", "i8"], st.just(array.shape)).map(lambda w: w % 100))
    arguments = {"bins": bins, "range": limits, "density": density, "weights": weights}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", "Converting input from bool")
        try:
            counts, edges = np.histogram(array.astype(array.dtype.name), **arguments)
        except ValueError:
            with pytest.raises(ValueError, match="histogram: "):
                lw.histogram(array, device=device, **arguments)
            return
        our_counts, our_edges = lw.histogram(array, device=device, **arguments)
    same(our_edges, edges)
    if density:
        np.testing.assert_allclose(our_counts, counts, rtol=1e-6, strict=True)
    else:
        same(our_counts, counts)


def murmur_finaliser(bits):
    for multiplier in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        bits = (bits ^ bits >> 33) * np.uint64(multiplier)
    return bits ^ bits >> 33


@given(keys=inputs(floats=FINITE), partitions=st.integers(1, 70), hashed=st.booleans(), data=st.data())
def test_radix_partition(device, keys, partitions, hashed, data):
    start_bit = data.draw(st.integers(0, 63 if hashed else 8 * keys.itemsize - 1))
    places = np.arange(keys.size, dtype=data.draw(st.sampled_from(["i2", "u4", "f8"]))).reshape(keys.shape)
    flat = keys.astype(keys.dtype.name).ravel()
    bits = flat.view(f"u{keys.itemsize}").astype(np.uint64)
    wanted = (((murmur_finaliser(bits) if hashed else bits) >> start_bit) % partitions).astype(int)
    options = {"start_bit": start_bit, "hash": hashed, "device": device}

    moved, values, offsets = lw.radix_partition_pairs(keys, data.draw(laid_out(places)), partitions, **options)
    same(np.diff(offsets, prepend=0), np.array([0, *np.bincount(wanted, minlength=partitions)]))
    same(np.sort(values), places.ravel())
    same(moved, flat[values.astype(int)])
    same(wanted[values.astype(int)], np.sort(wanted))

    alone, same_offsets = lw.radix_partition(keys, partitions, **options)
    same(same_offsets, offsets)
    for ours, paired in zip(np.split(alone, offsets[1:-1]), np.split(moved, offsets[1:-1]), strict=True):
        same(np.sort(ours), np.sort(paired))

    _, in_order, _ = lw.radix_partition_pairs(keys, places, partitions, stable=True, **options)
    same(in_order.astype(int), np.argsort(wanted, kind="stable"))
    same(lw.radix_partition(keys, partitions, stable=True, **options)[0], flat[in_order.astype(int)])


# Zeros and NaN tie, and only their bits show their order.
TIED = st.sampled_from([0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1.0, -1.0]) | st.floats(width=32)
SORT_KINDS = st.sampled_from([None, "quicksort", "mergesort", "heapsort", "stable"])


def same_bits(result, expected):
    assert result.dtype == expected.dtype
    same(result.view(f"u{result.itemsize}"), expected.view(f"u{expected.itemsize}"))


def stable_order(keys, axis, descending):
    """Negating a float keeps NaN last, and inverting an integer cannot overflow."""
    if descending:
        keys = -keys if keys.dtype.kind == "f" else ~keys
    return np.argsort(keys, axis, "stable")


def check_sorts(keys, values, order, axis, **options):
    """`order` is what argsort should give."""
    expected_keys, expected_values = (
        np.take_along_axis(each.astype(each.dtype.name), order, axis) for each in (keys, values)
    )
    same(lw.argsort(keys, axis, **options), order)
    same_bits(lw.sort(keys, axis, **options), expected_keys)
    moved_keys, moved_values = lw.sort_pairs(keys, values, axis, **options)
    same_bits(moved_keys, expected_keys)
    same_bits(moved_values, expected_values)


def values_for(keys):
    return inputs(TIED, shapes=st.just(keys.shape))


@pytest.mark.parametrize("name", ["sort", "argsort"])
@given(array=inputs(TIED), kind=SORT_KINDS, stable=st.none() | st.booleans(), data=st.data())
def test_sort_is_numpys_stable_sort_whatever_is_asked(device, name, array, kind, stable, data):
    axis = data.draw(st.just({}) | one_axis(array).map(lambda axis: {"axis": axis}))
    try:
        expected = getattr(np, name)(array.astype(array.dtype.name), **axis, kind="stable")
    except np.exceptions.AxisError:
        with pytest.raises(np.exceptions.AxisError, match=f"{name}: "):
            getattr(lw, name)(array, **axis, device=device)
        return
    same_bits(getattr(lw, name)(array, **axis, kind=kind, stable=stable, device=device), expected)


@given(keys=inputs(TIED, shapes=arrays.array_shapes(min_side=0, max_side=7)), descending=st.booleans(), data=st.data())
def test_sorts_in_both_directions(device, keys, descending, data):
    axis = data.draw(st.none() | st.integers(-keys.ndim, keys.ndim - 1))
    order = stable_order(keys, axis, descending)
    check_sorts(keys, data.draw(values_for(keys)), order, axis, descending=descending, device=device)


@given(keys=inputs(TIED), descending=st.booleans(), data=st.data())
def test_sorts_of_segments(device, keys, descending, data):
    offsets = [0, *sorted(data.draw(st.lists(st.integers(0, keys.size), max_size=6))), keys.size]
    segments = data.draw(laid_out(np.array(offsets, data.draw(st.sampled_from(["i2", "u4", "i8", "u8"])))))
    parts = [start + stable_order(keys.ravel()[start:end], 0, descending) for start, end in itertools.pairwise(offsets)]
    options = {"descending": descending, "segments": segments, "device": device}
    check_sorts(keys, data.draw(values_for(keys)), np.concatenate(parts), -1 if keys.ndim == 1 else None, **options)


@given(keys=inputs(types=INTEGERS), descending=st.booleans(), data=st.data())
def test_sorts_on_some_bits(device, keys, descending, data):
    width = 8 * keys.itemsize
    start_bit = data.draw(st.integers(0, width - 1))
    end_bit = data.draw(st.integers(start_bit + 1, width))
    compared = keys.ravel() >> start_bit  # This keeps the sign.
    if end_bit < width:
        compared &= 2 ** (end_bit - start_bit) - 1
    options = {"descending": descending, "start_bit": start_bit, "end_bit": end_bit, "device": device}
    check_sorts(keys, data.draw(values_for(keys)), stable_order(compared, 0, descending), None, **options)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("descending", [False, True])
def test_sorts_of_many_ties_and_random_bits(device, dtype, descending):
    """Past the small arrays' paths. Some of the random words are NaN, each with bits of its own."""
    random = np.random.default_rng(1)
    size = 20_011 if device == "sim" else 1_000_003
    keys = np.frombuffer(random.bytes(size * np.dtype(dtype).itemsize), dtype).copy()
    keys[::3] = random.choice([0.0, -0.0, np.nan, -np.nan, np.inf, 1.0], keys[::3].size)
    order = stable_order(keys, 0, descending)
    check_sorts(keys, np.arange(size, dtype=np.int32), order, 0, descending=descending, device=device)
