"""Each library's arrays on each device: what comes out is the kind that went in."""

import numpy as np
import pytest

import lanewise as lw
from kinds import Kind, library, same

MATRIX = np.random.default_rng(1).integers(0, 100, (37, 300))
FOLDS = ["sum", "min", "max", "argmin", "argmax", "cumsum"]


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"])
def test_every_type(kind, dtype):
    array = MATRIX.astype(kind.usable(dtype))
    for name in FOLDS:
        for axis in (None, 0, -1):
            kind.check(getattr(lw, name)(kind.put(array), axis), getattr(np, name)(array, axis))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1, 1)])
def test_no_items_and_no_dimensions(kind, shape):
    array = np.full(shape, 7, np.float32)
    kind.check(lw.sum(kind.put(array)), np.sum(array))
    kind.check(lw.cumsum(kind.put(array)), np.cumsum(array))
    kind.check(lw.histogram(kind.put(array), 3)[0], np.histogram(array, 3)[0])
    keys, offsets = lw.radix_partition(kind.put(array), 1)
    kind.check(keys, array.ravel())
    kind.check(offsets, [0, array.size])
    kind.check(lw.sort(kind.put(array), None), np.sort(array, None))
    kind.check(lw.argsort(kind.put(array)), np.argsort(array))


@pytest.mark.parametrize("repeats", [1, 300_000])
def test_strides(kind, repeats):
    array = np.tile(np.arange(6, dtype=np.int32), repeats)
    kind.check(lw.sum(kind.put(array)[::2]), 6 * repeats)
    if kind.name != "torch":  # It has no negative strides.
        running = kind.get(lw.cumsum(kind.put(array)[::-1]))
        assert running[:6].tolist() == [5, 9, 12, 14, 15, 15]
        assert running[-1] == 15 * repeats


def test_transposed_and_broadcast(kind):
    array = MATRIX.astype(np.float32)
    for name in FOLDS:
        kind.check(getattr(lw, name)(kind.put(array).T), getattr(np, name)(array.T))
    spread = (kind.module.numpy if kind.name == "jax" else kind.module).broadcast_to(kind.put(array[0]), (5, 300))
    kind.check(lw.sum(spread, 0), 5 * array[0])


def test_another_device_runs_it_and_the_result_comes_home(kind, device):
    array = MATRIX.astype(np.int32)
    kind.check(lw.cumsum(kind.put(array)[:, ::2], 1, device=device), np.cumsum(array[:, ::2], 1))
    kind.check(
        lw.sum(kind.put(array.reshape(37, 10, 30)), (0, 2), device=device), array.reshape(37, 10, 30).sum((0, 2))
    )
    for ours, numpys in zip(lw.histogram(kind.put(array), device=device), np.histogram(array), strict=True):
        kind.check(ours, numpys)


def test_a_float_sum_has_the_same_bits_everywhere(kind, device):
    array = np.random.default_rng(2).standard_normal((301, 333), np.float32)
    kind.check(lw.sum(kind.put(array), device=device), lw.sum(array, variant="reference"))


@pytest.mark.parametrize("dtype", ["i1", "u4", "f4", "f8"])
def test_dtype(kind, dtype):
    array = MATRIX.astype(np.int16)
    own = getattr(kind.module, np.dtype(dtype).name) if kind.name != "jax" else dtype
    kind.check(lw.sum(kind.put(array), 0, own), np.sum(array, 0, dtype))
    kind.check(lw.cumsum(kind.put(array), 1, own), np.cumsum(array, 1, dtype))


@pytest.mark.parametrize("weights_type", [None, "i4", "f4"])
@pytest.mark.parametrize("edges_kind", ["number", "list", "own"])
def test_histogram(kind, edges_kind, weights_type):
    array = MATRIX.astype(np.float32)
    edges = np.array([0, 10, 50, 99], np.int32)
    bins, our_bins = {"number": (7, 7), "list": (edges.tolist(),) * 2, "own": (edges, kind.put(edges))}[edges_kind]
    weights = weights_type and (MATRIX % 3).astype(weights_type)
    our_weights = weights_type and kind.put(weights)
    counts, edges = lw.histogram(kind.put(array), our_bins, weights=our_weights)
    expected_counts, expected_edges = np.histogram(array, bins, weights=weights)
    kind.check(counts, expected_counts)
    kind.check(edges, expected_edges.astype("f8") if (kind.name, edges_kind) == ("jax", "list") else expected_edges)
    densities = kind.get(lw.histogram(kind.put(array), our_bins, density=True, weights=our_weights)[0])
    np.testing.assert_allclose(densities, np.histogram(array, bins, density=True, weights=weights)[0], rtol=1e-5)


def test_density_on_edges_that_the_result_cannot_hold(kind):
    times = np.array([1_700_000_000, 1_700_000_050, 1_700_000_100], np.int32)
    for bins in (4, [0, 1_700_000_001, 2**32], 10**18 * np.array([-1, 0, 1]) + [0, 0, 100]):
        densities, edges = map(kind.get, lw.histogram(kind.put(times), bins, density=True))
        np.testing.assert_allclose(densities, np.histogram(times, bins, density=True)[0], rtol=1e-6)
        np.testing.assert_allclose(edges, np.histogram_bin_edges(times, bins), rtol=1e-6)


def test_counts_may_overwrite_their_edges():
    edges = np.array([0, 1, 5])
    counts, returned = lw.histogram([0.5, 1.5, 1.6], edges, out=edges[:2])
    assert (counts.tolist(), returned.tolist()) == ([1, 2], [0, 1, 5])


def test_a_librarys_second_cpu_device():
    strict = library("array_api_strict")
    items = strict.ones(3, device=strict.Device("device1"))
    assert lw.cumsum(items).device == items.device


def test_a_range_from_the_arrays_own_library(kind):
    array = np.random.default_rng(3).random(1000, np.float32)
    values = kind.put(array)
    counts, edges = lw.histogram(values, 97, (lw.min(values), lw.max(values)))
    kind.check(counts, np.histogram(array, 97)[0])
    kind.check(edges, np.histogram(array, 97)[1])


@pytest.mark.parametrize("other", ["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"])
def test_further_inputs_may_be_of_any_kind(kind, other):
    keys = MATRIX.astype(np.int32)
    moved, values, _ = lw.radix_partition_pairs(kind.put(keys), Kind(*other.split("-")).put(-keys), 16)
    same(kind.get(values), -kind.get(moved))
    same(np.sort(kind.get(moved)), np.sort(keys, axis=None))


def test_out(writable_kind, device):
    kind, array = writable_kind, MATRIX.astype(np.float32)
    for dtype in ("f4", "f8", "i4"):
        room = kind.put(np.full((37, 600), -1, dtype))
        out = room[:, ::2]
        assert lw.cumsum(kind.put(array), 1, out=out, device=device) is out
        same(kind.get(room)[:, ::2], np.cumsum(array, 1).astype(dtype))
        assert (kind.get(room)[:, 1::2] == -1).all()
    total = kind.put(np.float32(-1))
    assert lw.sum(kind.put(array), out=total, device=device) is total
    kind.check(total, array.sum())
    room = kind.put(np.full(20, -1))
    lw.histogram(kind.put(array), out=room[::2], device=device)
    same(kind.get(room)[::2], np.histogram(array)[0])


def test_out_may_be_the_input_or_overlap_it(writable_kind):
    kind, array = writable_kind, np.arange(100_001)
    items = kind.put(array)
    lw.cumsum(items, out=items)
    kind.check(items, np.cumsum(array))
    items = kind.put(array)
    lw.cumsum(items[:-1], out=items[1:])
    kind.check(items[1:], np.cumsum(array[:-1]))
    table = kind.put(MATRIX)
    lw.sum(table, 1, out=table[:, 0])
    kind.check(table[:, 0], MATRIX.sum(1))


def test_partition_in_place_with_more_scratch_than_a_context_keeps(writable_kind):
    kind, size = writable_kind, 3_000_000
    array = np.random.default_rng(4).permutation(size)
    outs = (kind.put(array), kind.put(-array), kind.put(np.zeros(101, np.int64)))
    results = lw.radix_partition_pairs(outs[0], outs[1], 100, out=outs)
    assert all(result is out for result, out in zip(results, outs, strict=True))
    keys, values, offsets = map(kind.get, outs)
    same(np.sort(keys), np.arange(size))
    same(keys % 100, np.repeat(np.arange(100), size // 100))
    same(values, -keys)
    same(offsets, np.arange(101) * (size // 100))


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f4", "f8"])
def test_sorts(kind, dtype):
    array = (MATRIX - 50).astype(kind.usable(dtype))
    places = np.arange(array.size, dtype=np.int16).reshape(array.shape)
    for axis in (None, 0, -1):
        order = np.argsort(array, axis, "stable")
        kind.check(lw.sort(kind.put(array), axis), np.sort(array, axis))
        kind.check(lw.argsort(kind.put(array), axis), order)
        keys, values = lw.sort_pairs(kind.put(array), kind.put(places), axis)
        kind.check(keys, np.sort(array, axis))
        kind.check(values, np.take_along_axis(places, order, axis))


@pytest.mark.parametrize("other", ["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"])
@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_sort_segments_may_be_of_any_kind_and_stride(kind, other, dtype):
    keys, make = kind.put(np.array([9, 8, 3, 1, 2], np.int32)), Kind(*other.split("-")).put
    kind.check(lw.argsort(keys, segments=make(np.array([0, 9, 2, 9, 5], dtype))[::2]), [1, 0, 3, 4, 2])
    with pytest.raises(ValueError, match="sort: in segments, offset 2 is 5, after 7"):
        lw.sort(keys, segments=make(np.array([0, 7, 5], dtype)))


def test_sort_into_out(writable_kind, device):
    kind, array = writable_kind, MATRIX[:, :50]
    for axis in (0, 1):
        items = kind.put(array)
        assert lw.sort(items, axis, out=items, device=device) is items
        kind.check(items, np.sort(array, axis))
    items = kind.put(array)
    lw.sort(items[:, ::2], out=items[:, ::2], device=device)
    same(kind.get(items)[:, ::2], np.sort(array[:, ::2]))
    same(kind.get(items)[:, 1::2], array[:, 1::2])
    items, narrow = kind.put(array), kind.put(np.zeros_like(array, np.int32))
    for out in (narrow, items):
        assert lw.argsort(items, out=out, device=device) is out
        assert kind.get(out).tolist() == np.argsort(array, kind="stable").tolist()


@pytest.mark.parametrize("swapped", [False, True])
def test_sort_pairs_over_their_inputs_with_more_scratch_than_a_context_keeps(writable_kind, swapped):
    kind, size = writable_kind, 1_500_000
    array = np.random.default_rng(5).permutation(size)
    inputs = (kind.put(array), kind.put(-array))
    outs = inputs[::-1] if swapped else inputs
    assert all(result is out for result, out in zip(lw.sort_pairs(*inputs, out=outs), outs, strict=True))
    kind.check(outs[0], np.arange(size))
    kind.check(outs[1], -np.arange(size))


def test_sort_may_overwrite_its_segments():
    offsets = np.array([0, 1, 3])
    assert lw.sort([9, 8, 7], segments=offsets, out=offsets).tolist() == [9, 7, 8]


def test_whatever_numpy_makes_an_array_of(tmp_path):
    class OnlyDLPack:
        def __dlpack__(self, **options):
            return MATRIX.__dlpack__(**options)

        def __dlpack_device__(self):
            return MATRIX.__dlpack_device__()

    records = np.zeros(5, [("flag", "u1"), ("value", "f8")])
    records["value"] = 2
    np.save(tmp_path / "matrix.npy", MATRIX)
    mapped = np.load(tmp_path / "matrix.npy", mmap_mode="r")
    for given in ([[1, 2], [3, 4]], 2.5, np.int8(3), range(9), memoryview(b"abc"), records["value"], mapped):
        same(lw.cumsum(given), np.cumsum(np.asarray(given)))
    same(lw.sum(OnlyDLPack(), 0), MATRIX.sum(0))


def test_inputs_are_not_copied_and_nothing_is_kept():
    import sys
    import tracemalloc

    array, out = np.ones((2000, 2000), np.float32).T, np.empty((2000, 2000), np.float32)
    references = sys.getrefcount(array), sys.getrefcount(out)
    tracemalloc.start()
    lw.sum(array[::2], 1)
    lw.cumsum(array, 0, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < array.nbytes / 10
    assert (sys.getrefcount(array), sys.getrefcount(out)) == references


def test_torch_gradients_are_refused_and_not_dropped(torch):
    weights = torch.nn.Parameter(torch.ones(3))
    with pytest.raises(ValueError, match=r"sum: a cannot be used: it requires a gradient.*detach"):
        lw.sum(weights)
    with torch.no_grad():
        assert lw.sum(weights).item() == 3
    saved = torch.ones(3)
    product = (weights * saved).sum()
    lw.cumsum(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_torch_tensors_whose_memory_is_not_their_items(torch):
    negated = torch.tensor([1 + 2j, 3 + 4j]).conj().imag
    assert lw.cumsum(negated).tolist() == [-2, -6]
    lw.cumsum(torch.ones(2), out=negated)
    assert negated.tolist() == [1, 2]
    for tensor in (torch.eye(2).to_sparse(), torch.empty(3, device="meta")):
        with pytest.raises(TypeError, match="sum: a cannot be used"):
            lw.sum(tensor)
    with torch.inference_mode():
        items = torch.ones(3)
        assert lw.cumsum(items, out=items).tolist() == [1, 2, 3]


def test_jax_rules():
    jax = library("jax")
    items = jax.numpy.arange(4)
    with pytest.raises(TypeError, match="cannot be changed"):
        lw.cumsum(items, out=items)
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(lw.sum)(items)
    with pytest.raises(TypeError, match="values has items of int64; convert them"):
        lw.radix_partition_pairs(items, np.full(4, 2**40), 2)
    assert items.tolist() == [0, 1, 2, 3]
    with jax.enable_x64(True):
        same(np.asarray(lw.sum(jax.numpy.full(3, 2**30, "int32"))), np.int64(3 * 2**30))
