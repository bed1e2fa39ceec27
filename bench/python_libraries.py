"""Times the Python package against PyTorch, CuPy, JAX and SciPy on their own arrays, and prints a Markdown table.

Usage: python bench/python_libraries.py [TEXT...], which runs the cases whose row has one of those texts, or all.
The exit status is 1 if a result is wrong or a bar is missed. docs/performance.md has the method.
"""

import operator
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import Any

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Or JAX takes most of the GPU's memory.

import cupy
import cupyx.scipy.ndimage
import cupyx.scipy.sparse
import cupyx.scipy.sparse.linalg
import jax
import numpy as np
import scipy.ndimage
import scipy.sparse
import scipy.sparse.csgraph
import torch

import lanewise as lw

ROUNDS = 15
BATCH_SECONDS = 0.01


@dataclass
class Case:
    name: str
    rival: str
    ours: Callable[[], Any]
    theirs: Callable[[], Any]
    is_right: Callable[[Any], bool]
    bar: float | None = None


def agrees_with(exact: Callable[[], Any]) -> Callable[[Any], bool]:
    """Every input is positive, so a relative bound holds for each sum."""

    def check(result: Any) -> bool:
        got, wanted = torch.from_dlpack(result), exact()
        return bool(got.shape == wanted.shape and torch.allclose(got.double(), wanted.double(), rtol=1e-4, atol=0))

    return check


def vector_cases(size: int, label: str, torch_bar: float, cupy_bar: float | None) -> Iterator[Case]:
    values = torch.rand(size, device="cuda")
    in_cupy, in_jax = cupy.from_dlpack(values), jax.numpy.from_dlpack(values)
    name, right = f"`cumsum`, {label} f32", agrees_with(lambda: values.double().cumsum(0))
    yield Case(name, "PyTorch", partial(lw.cumsum, values), partial(torch.cumsum, values, 0), right, torch_bar)
    yield Case(name, "CuPy", partial(lw.cumsum, in_cupy), partial(cupy.cumsum, in_cupy), right, cupy_bar)
    yield Case(name, "JAX", partial(lw.cumsum, in_jax), partial(jax.jit(jax.numpy.cumsum), in_jax), right)

    name, right = f"`sum`, {label} f32", agrees_with(lambda: values.double().sum())
    yield Case(name, "PyTorch", partial(lw.sum, values), partial(torch.sum, values), right)
    yield Case(name, "CuPy", partial(lw.sum, in_cupy), partial(cupy.sum, in_cupy), right)
    name, right = f"`argmax`, {label} f32", lambda result: bool(result == values.argmax())
    yield Case(name, "PyTorch", partial(lw.argmax, values), partial(torch.argmax, values), right)

    def counts() -> Any:
        return lw.histogram(values, 256, (0, 1))[0]

    name, right = f"`histogram`, {label} f32, 256 bins", agrees_with(lambda: (values * 256).long().bincount(None, 256))
    yield Case(name, "PyTorch", counts, partial(torch.histc, values, 256, 0, 1), right)
    yield Case(
        name,
        "CuPy",
        lambda: lw.histogram(in_cupy, 256, (0, 1))[0],
        partial(cupy.histogram, in_cupy, 256, (0, 1)),
        right,
    )


def sort_cases(size: int, label: str) -> Iterator[Case]:
    """PyTorch's sort always gives the indices too."""
    values = torch.randn(size, device="cuda")
    in_cupy = cupy.from_dlpack(values)

    def equals(part: int) -> Callable[[Any], bool]:
        return lambda result: torch.equal(torch.from_dlpack(result), torch.sort(values, stable=True)[part])

    name, right = f"`sort`, {label} f32", equals(0)
    yield Case(name, "PyTorch", partial(lw.sort, values), partial(torch.sort, values, stable=True), right)
    yield Case(name, "CuPy", partial(lw.sort, in_cupy), partial(cupy.sort, in_cupy), right)
    name, right = f"`argsort`, {label} f32", equals(1)
    yield Case(name, "PyTorch", partial(lw.argsort, values), partial(torch.argsort, values, stable=True), right)
    yield Case(name, "CuPy", partial(lw.argsort, in_cupy), partial(cupy.argsort, in_cupy), right)


def matrix_cases(axis: int) -> Iterator[Case]:
    matrix = torch.rand(16384, 16384, device="cuda")
    name, right = f"`sum`, 16,384² f32, axis {axis}", agrees_with(lambda: matrix.double().sum(axis))
    yield Case(name, "PyTorch", partial(lw.sum, matrix, axis), partial(torch.sum, matrix, axis), right, 0.8)
    name, right = f"`cumsum`, 16,384² f32, axis {axis}", agrees_with(lambda: matrix.double().cumsum(axis))
    yield Case(name, "PyTorch", partial(lw.cumsum, matrix, axis), partial(torch.cumsum, matrix, axis), right)


def filter_cases(rival: str, arrays: ModuleType, ndimage: ModuleType, side: int, bar: float | None) -> Iterator[Case]:
    """The rival gets its weights on its own device. SciPy uses one thread."""
    random = np.random.default_rng(1)
    image = arrays.asarray(random.random((side, side), np.float32))

    def case(name: str, ours: Callable[[], Any], theirs: Callable[[], Any], bar: float | None = None) -> Case:
        return Case(name, rival, ours, theirs, agrees_with(lambda: torch.from_dlpack(theirs())), bar)

    for taps in (3, 7):
        weights = random.random((taps, taps), np.float32)
        yield case(
            f"`convolve`, {side:,}² f32, {taps} × {taps}",
            partial(lw.convolve, image, weights),
            partial(ndimage.convolve, image, arrays.asarray(weights)),
            bar if taps == 7 else None,
        )
    yield case(
        f"`gaussian_blur`, {side:,}² f32, sigma 2",
        partial(lw.gaussian_blur, image, 2.0),
        partial(ndimage.gaussian_filter, image, 2.0),
    )


def grid_matrix(side: int, dtype: str) -> Any:
    """The 7-point Laplacian of a cube, as a SciPy CSR array."""
    line = scipy.sparse.diags_array([-1, 2, -1], offsets=[-1, 0, 1], shape=(side, side), dtype=dtype)
    return scipy.sparse.csr_array(scipy.sparse.kronsum(scipy.sparse.kronsum(line, line), line, format="csr"))


def rmat_matrix(scale: int, dtype: str) -> Any:
    """R-MAT with the odds .57, .19, .19 and .05, 16 draws for each vertex and shuffled ids, as a SciPy CSR array."""
    random = cupy.random.default_rng(1)
    rows, columns = cupy.zeros((2, 16 << scale), "int32")
    for _ in range(scale):
        draws = random.random(rows.size, "float32")
        rows = 2 * rows + (draws >= 0.76)
        columns = 2 * columns + (((draws >= 0.57) & (draws < 0.76)) | (draws >= 0.95))
    ids = cupy.argsort(random.random(1 << scale)).astype("int32")
    values = random.random(rows.size, dtype) + 0.5
    entries = cupyx.scipy.sparse.coo_matrix((values, (ids[rows], ids[columns])), shape=(1 << scale, 1 << scale))
    return scipy.sparse.csr_array(entries.tocsr().get())


def product_cases(label: str, matrix: Any) -> Iterator[Case]:
    """Every side has CSR with 32-bit indices. SciPy uses one thread."""
    x = np.random.default_rng(1).random(matrix.shape[1], matrix.dtype)
    name, right = f"`A @ x`, {label}", agrees_with(lambda: torch.from_numpy(matrix @ x.astype("float64")))
    in_cupy = cupyx.scipy.sparse.csr_matrix(matrix)
    arrays = (torch.from_dlpack(each) for each in (in_cupy.indptr, in_cupy.indices, in_cupy.data))
    in_torch = torch.sparse_csr_tensor(*arrays, matrix.shape, check_invariants=False)
    for rival, theirs, vector in (
        ("CuPy", in_cupy, cupy.asarray(x)),
        ("PyTorch", in_torch, torch.from_numpy(x).cuda()),
        ("SciPy, on the CPU", matrix, x),
    ):
        ours = partial(operator.matmul, lw.SparseMatrix(theirs), vector)
        yield Case(
            name, rival, ours, partial(operator.matmul, theirs, vector), lambda y: right(torch.from_dlpack(y).cpu())
        )


def solve_case(side: int) -> Case:
    matrix = cupyx.scipy.sparse.csr_matrix(grid_matrix(side, "float64"))
    b = cupy.random.default_rng(1).random(matrix.shape[0])
    return Case(
        f"`conjugate_gradient`, 7-point {side}³ f64, to 1e-8",
        "CuPy",
        partial(lw.conjugate_gradient, lw.SparseMatrix(matrix), b, tolerance=1e-8),
        partial(cupyx.scipy.sparse.linalg.cg, matrix, b, rtol=1e-8),
        lambda result: bool(cupy.linalg.norm(b - matrix @ result[0]) <= 1.01e-8 * cupy.linalg.norm(b)),
    )


def search_cases(scale: int) -> Iterator[Case]:
    """Both give parents. SciPy gets float64 CSR, which it need not convert, and both directions of each edge."""
    directed = rmat_matrix(scale, "float64")
    for label, matrix in (("directed", directed), ("undirected", directed + directed.T)):
        source = int(np.diff(matrix.indptr).argmax())

        def is_right(result: Any, matrix: Any = matrix, source: int = source) -> bool:
            distances = scipy.sparse.csgraph.dijkstra(matrix, indices=source, unweighted=True)
            return np.array_equal(result[0], np.where(np.isinf(distances), -1, distances))

        ours = partial(lw.bfs, lw.Graph(matrix, undirected=label == "undirected"), source, parents=True)
        theirs = partial(scipy.sparse.csgraph.breadth_first_order, matrix, source)
        yield Case(f"`bfs`, R-MAT 2^{scale}, {label}", "SciPy, on the CPU", ours, theirs, is_right, 2)


def all_cases() -> Iterator[Case]:
    yield from vector_cases(2**28, "2^28", torch_bar=1.2, cupy_bar=2.4)
    yield from sort_cases(2**28, "2^28")
    yield from matrix_cases(0)
    yield from matrix_cases(1)
    yield from vector_cases(4096, "4,096", torch_bar=1.0, cupy_bar=None)
    yield from sort_cases(4096, "4,096")
    yield from filter_cases("CuPy", cupy, cupyx.scipy.ndimage, 8192, bar=None)
    yield from filter_cases("SciPy, on the CPU", np, scipy.ndimage, 2048, bar=4)
    yield from product_cases("7-point 128³ f32", abs(grid_matrix(128, "float32")))
    yield from product_cases("R-MAT 2^20 f32", rmat_matrix(20, "float32"))
    yield solve_case(64)
    yield solve_case(128)
    yield from search_cases(20)


def seconds_per_call(call: Callable[[], Any], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        result = call()
    if isinstance(result, jax.Array):
        result.block_until_ready()  # Its work may not have reached the GPU yet.
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def median_seconds(sides: list[Callable[[], Any]]) -> list[float]:
    for side in sides:
        seconds_per_call(side, 3)
    batches = [max(3, round(BATCH_SECONDS / seconds_per_call(side, 10))) for side in sides]
    rounds = [[seconds_per_call(*each) for each in zip(sides, batches, strict=True)] for _ in range(ROUNDS)]
    return [statistics.median(samples) for samples in zip(*rounds, strict=True)]


def main(texts: list[str]) -> int:
    print(
        f"Measured on {torch.cuda.get_device_name()}, with Python {sys.version.split()[0]},"
        f" PyTorch {torch.__version__}, CuPy {cupy.__version__}, JAX {jax.__version__}"
        f" and SciPy {scipy.__version__}. Lanewise has {lw.devices()[0].processors} CPU threads.\n\n"
        "| Call | Arrays and rival | Ours, µs | Theirs, µs | Ratio | Bar |\n| --- | --- | --- | --- | --- | --- |"
    )
    failed = False
    for case in all_cases():
        row = f"| {case.name} | {case.rival} |"
        if texts and not any(text in row for text in texts):
            continue
        if not case.is_right(case.ours()):
            print(row, "**wrong** | | | |")
            failed = True
            continue
        ours, theirs = median_seconds([case.ours, case.theirs])
        missed = case.bar is not None and theirs / ours < case.bar
        failed |= missed
        bar = f"{case.bar or ''}{' **missed**' if missed else ''}"
        print(row, f"{ours * 1e6:,.1f} | {theirs * 1e6:,.1f} | {theirs / ours:.2f}× | {bar} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
