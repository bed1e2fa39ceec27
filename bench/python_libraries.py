"""Times the Python package against PyTorch, CuPy, JAX and SciPy on their own arrays, and prints a Markdown table.

Usage: python bench/python_libraries.py [TEXT...], which runs the cases whose row has one of those texts, or all.
The exit status is 1 if a result is wrong or a bar is missed. docs/performance.md has the method.
"""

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
import jax
import numpy as np
import scipy.ndimage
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


def all_cases() -> Iterator[Case]:
    yield from vector_cases(2**28, "2^28", torch_bar=1.2, cupy_bar=2.4)
    yield from sort_cases(2**28, "2^28")
    yield from matrix_cases(0)
    yield from matrix_cases(1)
    yield from vector_cases(4096, "4,096", torch_bar=1.0, cupy_bar=None)
    yield from sort_cases(4096, "4,096")
    yield from filter_cases("CuPy", cupy, cupyx.scipy.ndimage, 8192, bar=None)
    yield from filter_cases("SciPy, on the CPU", np, scipy.ndimage, 2048, bar=4)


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
