"""Histogram: how many values fall in each bin."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any, SupportsFloat, cast

import numpy as np

from . import _core, _reduce, _types
from ._call import Call, whole_number
from ._catalog import Variant
from ._core import BinRange, Operand
from ._libraries import NUMPY, library_of
from ._types import Array, Integer


def _on_host(call: Call, number: Any) -> Any:
    """One such as `tensor.min()` keeps its type, since NumPy's edges depend on that."""
    if library_of(number) is NUMPY and not isinstance(number, np.ndarray):
        return number
    call.about_to_wait("an end of the range is an array")
    return call.fetch_number("range", number)


def _numpys_edges(type: str, bins: int, low: Any, high: Any) -> tuple[Operand, BinRange | None]:
    """The edges, and their range too if the library's faster even bins lie on just those."""
    no_values = np.empty(0, "uint8" if type == "bool" else type)
    edges = np.histogram_bin_edges(no_values, bins, (low, high))
    even = BinRange(float(low), float(high), np.result_type(low, high) == np.float32)
    return NUMPY.open(edges), even if _core.has_edges(NUMPY.open(no_values), even, edges.astype(np.float64)) else None


# Finding them takes several times as long as a small call's kernel.
_remembered_edges = functools.lru_cache(maxsize=32, typed=True)(_numpys_edges)
_MOST_REMEMBERED_BINS = 2**16


def _even_edges(call: Call, values: Operand, bins: int, limits: Any) -> tuple[Operand, BinRange | None]:
    if limits is None:
        low, high = _core.histogram_range(call.scratch, values)
        # NumPy's own limits would have the type of the values, and an empty array's are plain numbers.
        limits = (np.float32(low), np.float32(high)) if values.type == "float32" and values.size else (low, high)
    find = _remembered_edges if bins <= _MOST_REMEMBERED_BINS else _numpys_edges
    # Printing an array would read it, which a capture forbids, so messages show only what is on the host.
    if not isinstance(limits, Iterable):
        raise TypeError(f"histogram: range is of type {type(limits).__name__}; give (low, high)")
    ends = tuple([_on_host(call, end) for end in itertools.islice(limits, 3)])
    try:
        low, high = ends
        return find(values.type, bins, low, high)
    except (TypeError, ValueError) as cause:
        kind = ValueError if isinstance(cause, ValueError) else TypeError
        raise kind(f"histogram: a range of {ends!r} cannot be cut into {bins} bins: {cause}") from None


def _given_edges(call: Call, bins: Array) -> Operand:
    edges = call.open("bins", bins)
    if len(edges.shape) != 1 or edges.size < 2:
        raise ValueError(f"histogram: bins has shape {edges.shape}; give a number, or a row of 2 or more edges")
    if edges.place.device == "cpu" or not call.home.place.is_capturing():  # A graph cannot wait for the answer.
        _core.validate_edges(edges)
    return edges


def _opened_weights(call: Call, weights: Array) -> Operand:
    opened = call.open("weights", weights)
    if opened.shape != call.home.shape:
        raise ValueError(f"histogram: weights has shape {opened.shape} and a has {call.home.shape}; they must be equal")
    return opened


def _unharmed_type(call: Call, operand: Operand) -> str:
    """Its own, or where the library lacks that, a float: a narrower integer would wrap."""
    return operand.type if call.library.usable(operand.type) == operand.type else call.library.usable("float64")


def _widths(call: Call, edges: Operand) -> Operand:
    """Taken before the edges are rounded to another type."""
    bounds = (edges if edges.type in _types.FLOATS else call.converted(edges, "int64")).source
    with library_of(bounds).working_on(bounds):
        return call.open("bins", bounds[1:] - bounds[:-1])


def histogram(
    a: Array,
    bins: Integer | Array = 10,
    range: Sequence[SupportsFloat] | None = None,
    density: bool | None = None,
    weights: Array = None,
    *,
    out: Array = None,
    device: object = None,
    variant: str | Variant | None = None,
    block_size: Integer | None = None,
    tile: Integer | None = None,
) -> tuple[Array, Array]:
    """The count in each bin and the bins' edges, as `numpy.histogram` gives them.

    `bins` is a number of even bins over `range`, up to 2**24, or a row of edges that do not decrease. A bin holds its
    left edge, and the last holds its right edge too. With `weights`, a bin gets the sum of theirs, added in float64.
    With `density`, that is divided by the bin's width and by the total. `out` takes the counts.

    With no `range` the call finds the least and greatest value, skipping NaN, and so it waits for the GPU. It also
    waits to check edges that are on a GPU, except while a graph is being captured.

    >>> counts, edges = lw.histogram([0, 1, 2, 3, 4], bins=4)
    >>> counts
    array([1, 1, 1, 2])
    >>> edges
    array([0., 1., 2., 3., 4.])
    >>> lw.histogram([1, 5, 7], bins=[0, 2, 10], weights=[0.5, 1.0, 2.0])[0]
    array([0.5, 3. ])
    """
    call = Call("histogram", "a", a, device, variant, block_size, tile)
    if isinstance(bins, str):
        raise TypeError(f"histogram: bins is {bins!r}; give a number, or the edges from numpy.histogram_bin_edges")
    real = call.library.usable("float64")
    if weights is None:
        values = call.read(call.home if call.home.is_dense else call.home.in_memory_order())
        type, amounts = call.index_type(values.size), None
    else:
        given = _opened_weights(call, weights)
        values = call.read(call.home)
        type = _unharmed_type(call, given)
        amounts = call.read(given if given.type in _types.FLOATS else call.converted(given, "float64"))
    target = call.open_out(out, real if density else type)

    if isinstance(bins, int) or np.ndim(cast(Any, bins)) == 0:
        edges, even = _even_edges(call, values, whole_number("histogram", "bins", bins, 1, _core.MAX_BINS), range)
    else:
        edges, even = _given_edges(call, bins), None
    uneven = None if even else call.read(edges if edges.type == values.type else call.converted(edges, "float64"))
    # Before the kernel, since `out` may overlap the edges.
    returned_edges = call.deliver(edges, _unharmed_type(call, edges), copy=True)
    widths = call.deliver(_widths(call, edges), real, copy=True) if density else None

    counts = call.room((edges.size - 1,), "int64" if amounts is None else "float64", target, dense=True)
    _core.histogram(call.scratch, call.rung, values, counts, even, uneven, amounts)
    if not density:
        return call.deliver(counts, type, out), returned_edges
    totals = call.deliver(counts, real)
    total = _reduce.sum(totals)
    with call.library.working_on(totals):
        densities = totals / widths / total
    return densities if out is None else call.assigned(out, densities), returned_edges
